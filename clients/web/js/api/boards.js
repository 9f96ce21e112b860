/** Every kind of board, read and watched in one way. */

import { featured } from "./catalogue.js";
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
 * @param {Which} which @param {import("../../client/client.js").Place & {at?: string}} place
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

/**
 * The ids of the featured sets, and of every other that has a row on this board.
 * @param {Api.Rules[]} sets @param {Omit<Which, "rules">} which @param {AbortSignal} signal
 */
export async function setsInUse(sets, which, signal) {
  /** @param {Api.Rules} set */
  const isInUse = async (set) =>
    featured(sets).includes(set) ||
    (await readBoard({ ...which, rules: set.id }, { limit: 1 }, signal)).total > 0;
  const inUse = await Promise.all(sets.map(isInUse));
  return sets.filter((_, index) => inUse[index]).map(({ id }) => id);
}
