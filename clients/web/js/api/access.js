/** Whom the site lets in, and the way back to what a visitor was about to do. */

import { atDoor, entrance, here } from "../navigation.js";
import { me } from "../state/session.js";
import { thisTab } from "../storage.js";
import { site } from "./catalogue.js";

export const isForMembers = () => site().access === "members";

/** Whether this browser may read games, players and boards. */
export const isAdmitted = () => !isForMembers() || me()?.guest === false;

/** Whether this browser has no player, and cannot get a guest. */
export const mustSignIn = () => !me() && !site().guests;

/** @typedef {{page: string, action: string}} Wish */

const wish = () => /** @type {Wish | null} */ (thisTab.recall("wish"));
const thisPage = () => `${here().name}/${here().id}`;

/** Notes the action, which `wasWished` tells of on the way back. @param {string} action */
export function leadToSignIn(action) {
  thisTab.remember("wish", { page: thisPage(), action });
  location.hash = entrance("sign-in");
}

/** True once, for a player who has signed in to do this here. @param {string} action */
export function wasWished(action) {
  const isDue = Boolean(me()) && wish()?.page === thisPage() && wish()?.action === action;
  if (isDue) thisTab.remember("wish", null);
  return isDue;
}

// Whoever turns away from signing in must not be put into a game later.
addEventListener("hashchange", () => {
  if (!atDoor() && !(me() && wish()?.page === thisPage())) thisTab.remember("wish", null);
});
