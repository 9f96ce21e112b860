/** The sessions that this browser has left or lost. */

import { expiry, me, noteExpiry, setSession, token } from "../state/session.js";
import { recall, remember } from "../storage.js";
import { isAdmitted } from "./access.js";
import { once, otherClient, Refusal, refusedWith } from "./client.js";
import { hasShortOffers } from "./start.js";

const BAN_POLL_MS = 10_000;

const unrevoked = () => /** @type {string[]} */ (recall("unrevoked") ?? []);

/** @typedef {{offers?: boolean, search?: boolean}} LeftBehind */

/** What would start a game that nobody plays. A guest never comes back, even for a slow one. */
const leftBehind = () => ({ offers: hasShortOffers(), search: me()?.guest });

/** @param {typeof once} client @param {LeftBehind} left */
async function withdraw(client, { offers, search }) {
  await Promise.allSettled([offers && client.goAway(), search && client.leaveSearch()]);
}

/** For just before this browser changes to another player. */
export async function prepareToSwitch() {
  if (me() && isAdmitted()) await withdraw(once, leftBehind());
}

/** Signs this browser out at once. The server is told as soon as it can be reached. */
export function signOut() {
  const [ended, left] = [token(), leftBehind()];
  if (!ended) return;
  remember("unrevoked", [...unrevoked(), ended]);
  setSession(null);
  revoke(ended, left);
}

/** Finishes the sign-outs that a closed page left undone. */
export function revokeSessions() {
  for (const ended of unrevoked()) revoke(ended, {});
}

/** @param {string} ended a token @param {LeftBehind} left */
async function revoke(ended, left) {
  const client = otherClient(ended, Number.POSITIVE_INFINITY);
  await withdraw(client, left);
  await client.request("DELETE", "/v1/sessions/current").catch((error) => {
    if (!(error instanceof Refusal)) throw error;
  });
  remember(
    "unrevoked",
    unrevoked().filter((other) => other !== ended),
  );
}

/** Nothing is pushed to a banned player, so the page asks whether the ban still stands. */
export function followBan() {
  // A look that fails is followed by the next.
  const look = () => checkBan().catch(() => {});
  addEventListener("focus", look);
  setInterval(look, BAN_POLL_MS);
  look();
}

export async function checkBan() {
  const session = expiry()?.session;
  if (!session) return;
  const isStillKept = () => expiry()?.session?.token === session.token;
  try {
    await otherClient(session.token, 0).me();
    if (isStillKept()) setSession(session);
  } catch (error) {
    if (!(error instanceof Refusal && refusedWith(error, "unauthenticated"))) throw error;
    const isNews = JSON.stringify(error.ban) !== JSON.stringify(expiry()?.ban);
    if (isStillKept() && isNews) noteExpiry(session, error.ban);
  }
}
