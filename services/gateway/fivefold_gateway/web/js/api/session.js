/** Who is signed in. All tabs share one session. */

import { onOtherTab, recall, remember } from "../storage.js";

const stored = () => /** @type {Api.Session | null} */ (recall("session"));
let current = stored();
/** @type {Set<(before: Api.Session | null) => void>} */
const listeners = new Set();

export const token = () => current?.token ?? null;
export const me = () => current?.player ?? null;

/** @param {Api.Session | null} session */
export function setSession(session) {
  remember("session", session);
  adopt(session);
}

/** The server refused this token. A newer session may have replaced it meanwhile.
 * @param {string} refused */
export function expire(refused) {
  if (stored()?.token === refused) setSession(null);
}

/** @param {(before: Api.Session | null) => void} listener */
export function onSession(listener) {
  listeners.add(listener);
}

/** @param {Api.Session | null} session */
function adopt(session) {
  const before = current;
  current = session;
  for (const listener of listeners) listener(before);
}

onOtherTab("session", () => adopt(stored()));
