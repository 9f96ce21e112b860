/** The tab's one client, and how long the site insists. */

import { Client, Refusal } from "../../client/index.js";
import { setConnection } from "../state/connection.js";
import { expire, me, onSession, token } from "../state/session.js";
import { Topic } from "../state/topic.js";

export { ConnectionError, Refusal } from "../../client/index.js";

const LONGEST_LIMIT_WAITED_FOR = 10;

/** A refusal in the page's own words. A form shows it beside the field that it names. */
export class Fault extends Refusal {
  /** @param {string} words */
  constructor(words, field = "") {
    super("in_its_words", words);
    this.field = field;
  }
}

// The wall and the console do not act for the browser's player. They choose a token with `readAs`.
const spectator = "spectator" in document.documentElement.dataset;

/** @type {Topic<string>} */
const refusedTokens = new Topic();
export const onTokenRefused = refusedTokens.on;

// The site stores its receipts and words its own verdict, with the client's checks.
const client = new Client(location.origin, {
  token: spectator ? null : token(),
  checkDice: false,
  socket: true,
  spectator,
  onConnection: setConnection,
  onSignedOut(refused, refusal) {
    expire(refused, refusal);
    refusedTokens.tell(refused);
  },
});
onSession((before) => {
  if (spectator) return;
  // A guest who registers keeps their token, but their socket stays a guest's until it reconnects.
  if (before?.player.guest && !me()?.guest) client.token = null;
  client.token = token();
});

/** @param {string | null} token */
export function readAs(token) {
  client.token = token;
}

/** One try, for what a person would rather repeat themselves. */
export const once = client.with({ patience: 0 });

/**
 * Tries until the server gives a real answer, or the visitor leaves the page.
 * @param {AbortSignal} [signal] @param {(reason: unknown) => void} [onDelay]
 */
export function api(signal, onDelay) {
  /** @param {unknown} error */
  const onRetry = (error) => {
    const isLimited = error instanceof Refusal && error.code === "rate_limited";
    if (isLimited && (error.retryAfter ?? 0) > LONGEST_LIMIT_WAITED_FOR) throw error;
    onDelay?.(error);
  };
  return client.with({ patience: Number.POSITIVE_INFINITY, signal, onRetry });
}

/** Speaks without the tab's session. @param {string | null} token @param {number} patience */
export const otherClient = (token, patience) => new Client(location.origin, { token, patience });

/** @param {string} path @param {AbortSignal} [signal] */
export const read = (path, signal) => api(signal).request("GET", path);

/** @template T @param {AsyncIterable<T>} items */
export async function all(items) {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

/** Runs a subscription beside the page. @template T
 * @param {AsyncIterable<T>} subscription @param {(news: T) => void} listener */
export async function follow(subscription, listener) {
  try {
    for await (const news of subscription) listener(news);
  } catch (error) {
    if (!(error instanceof Refusal || isAbort(error))) throw error;
  }
}

/** Leaving a page cancels whatever it was waiting for. @param {unknown} error */
export const isAbort = (error) => error instanceof DOMException && error.name === "AbortError";

/** @param {unknown} error @param {string[]} codes */
export const refusedWith = (error, ...codes) =>
  error instanceof Refusal && codes.includes(error.code);

export const serverNow = () => client.serverNow();
