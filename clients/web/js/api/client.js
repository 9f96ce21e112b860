/** The tab's one client, and how long the site insists. */

import { Client, Refusal } from "../../client/index.js";
import { setConnection } from "../state/connection.js";
import { expire, onSession, token } from "../state/session.js";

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

// An open socket tells the server that its player is here, which is untrue of a wall display.
const ownToken = () => ("spectator" in document.documentElement.dataset ? null : token());

// The site stores its receipts and words its own verdict, with the client's checks.
const client = new Client(location.origin, {
  token: ownToken(),
  checkDice: false,
  socket: true,
  onConnection: setConnection,
  onSignedOut: expire,
});
onSession(() => {
  client.token = ownToken();
});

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

/** Speaks for a session that the tab no longer has. @param {string} token @param {number} patience */
export const formerClient = (token, patience) => new Client(location.origin, { token, patience });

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
