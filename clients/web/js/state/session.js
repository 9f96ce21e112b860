/** Who is signed in. All tabs share one session. */

import { onOtherTab, recall, remember } from "../storage.js";
import { Topic } from "./topic.js";

const stored = () => /** @type {Api.Session | null} */ (recall("session"));
let current = stored();
/** @type {Topic<Api.Session | null>} */
const changes = new Topic();

export const token = () => current?.token ?? null;
export const me = () => current?.player ?? null;
/** A listener is given the session as it was before. */
export const onSession = changes.on;

/**
 * Set if the server ended the last session, and not the player. A banned player's is kept, to ask
 * whether the ban stands. A guest's works again afterwards, and is their only way back.
 */
export function expiry() {
  /** @typedef {{ban?: Api.Ban | null, session?: Api.Session, guest?: Api.Session}} Expiry */
  const ended = current ? null : /** @type {Expiry | null} */ (recall("expired"));
  // Browsers still hold what the last release stored, which was only a guest's session.
  const session = ended?.session ?? ended?.guest;
  return ended && { session, ban: session && ended.ban };
}

/** @param {Api.Session | null} session */
export function setSession(session) {
  remember("expired", null);
  remember("session", session);
  adopt(session);
}

/** The server refused this token. A newer session may have replaced it meanwhile.
 * @param {string} refused @param {{ban?: Api.Ban | null}} refusal */
export function expire(refused, { ban }) {
  const session = stored();
  if (session?.token === refused) noteExpiry(session, ban);
}

/** @param {Api.Session} session @param {Api.Ban | null | undefined} ban */
export function noteExpiry(session, ban) {
  remember("expired", ban ? { ban, session } : {});
  remember("session", null);
  adopt(null);
}

/** @param {Api.Session | null} session */
function adopt(session) {
  const before = current;
  current = session;
  changes.tell(before);
}

onOtherTab("session", () => adopt(stored()));
onOtherTab("expired", () => adopt(stored()));
