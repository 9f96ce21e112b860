/** Every kind of board, read and watched in one way. */

import { api } from "./client.js";

/** @typedef {{kind: string, rules: string, period: string}} Which */

export const CARDS = "cards";
export const RATINGS = "ratings";

/**
 * @param {Which} which @param {import("../../client/client.js").Place} place
 * @param {AbortSignal} signal @returns {Promise<Api.AnyBoard>}
 */
export function readBoard({ kind, rules, period }, place, signal) {
  if (kind === RATINGS) return api(signal).ratings(rules, place);
  return api(signal).board(rules, period, place);
}

/**
 * @param {Which} which @param {number} limit @param {AbortSignal} signal
 * @returns {AsyncIterable<Api.AnyBoard>}
 */
export function watchBoard({ kind, rules, period }, limit, signal) {
  if (kind === RATINGS) return api(signal).watchRatings(rules, { limit });
  return api(signal).watchBoard(rules, period, { limit });
}
