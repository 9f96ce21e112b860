/** This tab's part in a search. Only a player who is still there may be matched. */

import { me } from "../state/session.js";
import { recall, remember, thisTab } from "../storage.js";
import { api } from "./client.js";

/** Such a search stands without its player. */
export const SLOW_PACE = 86_400;
/** After a silence this long, a search that is gone has lapsed; before, somebody has ended it. */
const LAPSE_MS = 15_000;
/** Whoever comes back later than this may no longer want a game. */
const RESUME_MS = 120_000;

const key = () => `searching.${me()?.id}`;
let leaving = new AbortController();

/** A phone hides a page when it is locked, and then stops it. A computer keeps it running. */
export const isPhone = () => matchMedia("(hover: none)").matches;

export const isAway = () => document.hidden && isPhone();

/** Whether the page last showed a search under way. */
export const wasSearching = () => thisTab.recall(key()) !== null;

/** @param {boolean} isSearching */
export function noteSearching(isSearching) {
  thisTab.remember(key(), isSearching ? Date.now() : null);
}

/** Leaves the pool without a word from the player, so a tab that still waits may join it again. */
export function stepAway() {
  remember("search-paused", true);
  leaving.abort();
  leaving = new AbortController();
  // If this comes too late, the top of every page tells of the game.
  api(AbortSignal.any([leaving.signal, AbortSignal.timeout(LAPSE_MS)]))
    .leaveSearch()
    .catch(() => {});
}

/** The player's own choice, or a search that goes on, outdates any stepping away. */
export function stepBack() {
  leaving.abort();
  remember("search-paused", null);
}

/** Whether a search that is gone was only interrupted, and not long ago. */
export function mayResume() {
  const silence = Date.now() - Number(thisTab.recall(key()));
  return silence < RESUME_MS && (silence > LAPSE_MS || recall("search-paused") === true);
}
