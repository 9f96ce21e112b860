/** Which failures are worth another try, and how long to wait for it. */

import { ConnectionError, Refusal, WrongServer } from "./errors.js";

const PASSING = ["unavailable", "outcome_unknown", "rate_limited"];

/** @param {unknown} error */
export const isPassing = (error) =>
  error instanceof Refusal
    ? PASSING.includes(error.code)
    : error instanceof ConnectionError && !(error instanceof WrongServer);

/** In milliseconds. @param {unknown} error @param {number} failures */
export function pauseAfter(error, failures) {
  // Jitter keeps a crowd of clients from coming back in step.
  const backoff = Math.min(50 * 2 ** failures, 2000) * (0.5 + Math.random() / 2);
  const isLimited = error instanceof Refusal && error.code === "rate_limited";
  return backoff + (isLimited ? (error.retryAfter ?? 0) * 1000 : 0);
}

/** Ends early if the signal is given. @param {number} ms @param {AbortSignal} signal */
export const sleep = (ms, signal) =>
  new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", wake);
      resolve(undefined);
    };
    const timer = setTimeout(wake, signal.aborted ? 0 : ms);
    signal.addEventListener("abort", wake);
  });

/**
 * @typedef {object} Persistence
 * @property {number} [patience] seconds for which a call is tried again
 * @property {AbortSignal} [signal] ends the wait for a call, and a subscription
 * @property {(error: unknown) => void} [onRetry] hears of each try that failed; throw to stop
 */

/**
 * @template T
 * @param {() => Promise<T>} attempt @param {Persistence} persistence @param {AbortSignal} closed
 */
export async function persist(attempt, { patience = 0, signal, onRetry }, closed) {
  const giveUp = performance.now() + patience * 1000;
  let unknown;
  for (let failures = 0; ; failures++) {
    try {
      return await unlessAborted(attempt, signal);
    } catch (error) {
      if (!isPassing(error)) throw error;
      if (!(error instanceof Refusal) || error.code === "outcome_unknown") unknown = error;
      const pause = pauseAfter(error, failures);
      // "Not taken" would be untrue if an earlier try may have been.
      if (closed.aborted || performance.now() + pause > giveUp) throw unknown ?? error;
      onRetry?.(error);
      await unlessAborted(() => sleep(pause, closed), signal);
    }
  }
}

/**
 * The job itself goes on, so that a command which is on its way still arrives.
 * @template T @param {() => Promise<T>} job @param {AbortSignal} [signal] @returns {Promise<T>}
 */
const unlessAborted = (job, signal) =>
  new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => reject(signal?.reason);
    signal?.addEventListener("abort", abort);
    job()
      .then(resolve, reject)
      .finally(() => signal?.removeEventListener("abort", abort));
  });
