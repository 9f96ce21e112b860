/** What seldom changes, asked for once: the site's settings and its rule sets. */

import { Refusal, read } from "./client.js";

/** @type {Api.Site | undefined} */
let settings;
/** @type {Api.Page<Api.Rules> | undefined} */
let rules;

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
  if (!found) throw new Refusal("not_found", id);
  return found;
}
