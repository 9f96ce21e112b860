/** The sessions that this browser has left or lost. */

import { expiry, noteExpiry, setSession, token } from "../state/session.js";
import { recall, remember } from "../storage.js";
import { formerClient, Refusal, refusedWith } from "./client.js";
import { hasShortOffers } from "./start.js";

const BAN_POLL_MS = 10_000;

const unrevoked = () => /** @type {string[]} */ (recall("unrevoked") ?? []);

/** Signs this browser out at once. The server is told as soon as it can be reached. */
export function signOut() {
  const [ended, withdraws] = [token(), hasShortOffers()];
  if (!ended) return;
  remember("unrevoked", [...unrevoked(), ended]);
  setSession(null);
  revoke(ended, withdraws);
}

/** Finishes the sign-outs that a closed page left undone. */
export function revokeSessions() {
  for (const ended of unrevoked()) revoke(ended, false);
}

/** @param {string} ended a token @param {boolean} withdraws whether its offers go too */
async function revoke(ended, withdraws) {
  const client = formerClient(ended, Number.POSITIVE_INFINITY);
  if (withdraws) await client.goAway().catch(() => {});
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
    await formerClient(session.token, 0).me();
    if (isStillKept()) setSession(session);
  } catch (error) {
    if (!(error instanceof Refusal && refusedWith(error, "unauthenticated"))) throw error;
    const isNews = JSON.stringify(error.ban) !== JSON.stringify(expiry()?.ban);
    if (isStillKept() && isNews) noteExpiry(session, error.ban);
  }
}
