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
 * Set if the server ended the last session, and not the player. A banned guest's is kept, since it
 * works again after the ban and is their only way back.
 */
export const expiry = () =>
  current
    ? null
    : /** @type {{ban?: Api.Ban | null, guest?: Api.Session} | null} */ (recall("expired"));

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
  if (session?.token !== refused) return;
  remember("expired", { ban, guest: ban && session.player.guest ? session : undefined });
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
