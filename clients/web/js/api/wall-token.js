/** The token with which the wall display reads a site for members. */

import { me, token } from "../state/session.js";
import { recall, remember } from "../storage.js";

/** Those that the server has refused since the page was loaded. @type {Set<string>} */
const refused = new Set();

const kept = () => /** @type {string | null} */ (recall("wall-token"));

/** Keeps the token of `#token=…`, and takes it out of the address. An empty one forgets. */
export function takeWallToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token")?.trim();
  if (given === undefined) return;
  remember("wall-token", given || null);
  refused.delete(given);
  history.replaceState(null, "", location.pathname + location.search);
}

/** The one that the wall was given, or else that of the member who is signed in. */
export function wallToken() {
  const candidates = [kept(), me()?.guest === false ? token() : null];
  // Other characters could not be sent in a header.
  return candidates.find((one) => one && /^[!-~]+$/.test(one) && !refused.has(one)) ?? null;
}

export const wasGivenToken = () => kept() !== null;

export const dropWallToken = (/** @type {string} */ dead) => refused.add(dead);
