/** What seldom changes: the site's settings and its rule sets. */

import { onConnection } from "../state/connection.js";
import { api, Refusal } from "./client.js";

/** General and Yahtzee, which the server lists first. */
const FEATURED = 2;

/** @type {Api.Site} */
let settings;
/** @type {Map<string, Api.Rules>} */
const known = new Map();

const isOffered = (/** @type {Api.Rules} */ { retired }) => !retired;

/** A page awaits this before it draws anything. */
export async function loadSite() {
  settings = await api().site();
}

/** Gateways restart to close or open the site, so each reconnection asks whether they have.
 * @param {() => void} onChange */
export function followAccess(onChange) {
  const ways = () => String([settings.access, settings.guests, settings.registration]);
  let isFirst = true;
  onConnection(async (state) => {
    if (state !== "live") return;
    const before = ways();
    if (!isFirst) settings = await api().site();
    isFirst = false;
    if (ways() !== before) onChange();
  });
}

/** The site's name and links, and what it has switched on. */
export const site = () => settings;

/** Asks the server each time, since an operator may add or retire a set at any moment.
 * @param {AbortSignal} [signal] */
export async function ruleSets(signal) {
  const sets = await api(signal).rules();
  for (const rules of sets) known.set(rules.id, rules);
  return sets;
}

/** Those in which a game can start. @param {AbortSignal} signal */
export const offeredSets = async (signal) => (await ruleSets(signal)).filter(isOffered);

/** Those that a page shows even before anybody has played them. @param {Api.Rules[]} sets */
export const featured = (sets) => sets.filter(isOffered).slice(0, FEATURED);

/** Learns the rule sets of these games, links or tournaments.
 * @param {{rules: string}[]} items @param {AbortSignal} [signal] */
export async function meetRules(items, signal) {
  if (items.some(({ rules }) => !known.has(rules))) await ruleSets(signal);
}

/** One that the tab has met. @param {string} id */
export const knownRules = (id) => known.get(id);

/** @param {string} id @param {AbortSignal} signal */
export async function ruleSet(id, signal) {
  await meetRules([{ rules: id }], signal);
  const found = known.get(id);
  if (!found) throw new Refusal("not_found", id);
  return found;
}
