/** What seldom changes, asked for once: the site's settings, its rule sets and players' names. */

import { Refusal, read } from "./http.js";
import { onSession } from "./session.js";

const IDS_PER_REQUEST = 50;

/** @type {Api.Site | undefined} */
let settings;
/** @type {Api.Page<Api.Rules> | undefined} */
let rules;
/** @type {Map<string, Api.Player>} */
const players = new Map();

/** @param {AbortSignal} signal */
export async function site(signal) {
  settings ??= /** @type {Api.Site} */ (await read("/v1/site", signal));
  return settings;
}

/** @param {AbortSignal} signal */
export async function ruleSets(signal) {
  rules ??= /** @type {Api.Page<Api.Rules>} */ (await read("/v1/rules", signal));
  return rules.items;
}

/** @param {string} id @param {AbortSignal} signal */
export async function ruleSet(id, signal) {
  const found = (await ruleSets(signal)).find((rules) => rules.id === id);
  if (!found) throw new Refusal("not_found");
  return found;
}

/** Learns who sits at these games. @param {Api.Game[]} games @param {AbortSignal} signal */
export async function meetPlayers(games, signal) {
  const seated = new Set(games.flatMap((game) => game.seats.map((seat) => seat.player)));
  const unknown = [...seated].filter((id) => !players.has(id));
  while (unknown.length) {
    const ids = unknown.splice(0, IDS_PER_REQUEST).join(",");
    /** @type {Api.Page<Api.Player>} */
    const page = await read(`/v1/players?ids=${ids}&limit=${IDS_PER_REQUEST}`, signal);
    for (const player of page.items) players.set(player.id, player);
  }
}

/** @param {string} id @returns {Api.Player} */
export const playerWith = (id) => players.get(id) ?? { id, name: id, guest: false, bot: false };

// A guest who registers keeps the id and changes the name.
onSession((before) => before && players.delete(before.player.id));
