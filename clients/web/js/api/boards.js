/** Every kind of board, read and watched in one way. */

import { api } from "./client.js";

/** @typedef {{kind: string, rules: string, period: string}} Which */

export const CARDS = "cards";
export const RATINGS = "ratings";
const RUNNING = { day: "today", week: "this-week", month: "current", "all-time": "all-time" };

/** The periods that a named board can be shown for: the running ones, and `asked` if it is kept.
 * @param {Api.NamedBoardInfo} board @param {string} asked */
export function periodsOf({ periods }, asked) {
  const kind = asked.includes("W") ? "week" : /^\d+-\d+-/.test(asked) ? "day" : "month";
  const isKept = /^\d/.test(asked) && periods.includes(kind);
  return [...periods.map((each) => RUNNING[each]), ...(isKept ? [asked] : [])];
}

/**
 * @param {Which} which @param {import("../../client/client.js").Place} place
 * @param {AbortSignal} signal @returns {Promise<Api.AnyBoard>}
 */
export function readBoard({ kind, rules, period }, place, signal) {
  if (kind === RATINGS) return api(signal).ratings(rules, place);
  if (kind !== CARDS) return api(signal).namedBoard(kind, period, place);
  return api(signal).board(rules, period, place);
}

/**
 * @param {Which} which @param {number} limit @param {AbortSignal} signal
 * @returns {AsyncIterable<Api.AnyBoard>}
 */
export function watchBoard({ kind, rules, period }, limit, signal) {
  if (kind === RATINGS) return api(signal).watchRatings(rules, { limit });
  if (kind !== CARDS) return api(signal).watchNamedBoard(kind, period, { limit });
  return api(signal).watchBoard(rules, period, { limit });
}
