/** Requests to the API, and when to send one again. */

import { expire, token } from "./session.js";

const TIMEOUT_MS = 20_000;
const LONGEST_PAUSE_MS = 4000;
const PASSING = new Set(["offline", "unavailable", "outcome_unknown"]);

/** The server said no, or (`offline`) said nothing. */
export class Refusal extends Error {
  /** @param {string} code @param {string} [detail] @param {number} [retryAfter] seconds */
  constructor(code, detail = "", retryAfter = 0) {
    super(detail || code);
    this.code = code;
    this.retryAfter = retryAfter;
    /** The field that an `invalid_request` names. */
    this.field = /`(\w+)`/.exec(detail)?.[1];
  }
}

/** @param {unknown} error @param {string} code */
export const refusedWith = (error, code) => error instanceof Refusal && error.code === code;

let clockLead = 0;
/** Deadlines are the server's, and this device's clock may be wrong. */
export const serverNow = () => Date.now() + clockLead;

/**
 * @typedef {object} Options
 * @property {object} [body]
 * @property {string} [key] the idempotency key
 * @property {boolean} [anonymous] leave the token out
 */

/**
 * One attempt.
 * @template [T=void]
 * @param {string} method @param {string} path @param {Options} [options]
 * @returns {Promise<T>}
 */
export async function request(method, path, { body, key, anonymous } = {}) {
  const bearer = anonymous ? null : token();
  const headers = new Headers();
  if (bearer) headers.set("Authorization", `Bearer ${bearer}`);
  if (body) headers.set("Content-Type", "application/json");
  if (key) headers.set("Idempotency-Key", key);
  let response;
  let reply;
  try {
    response = await fetch(path, {
      method,
      headers,
      body: JSON.stringify(body),
      cache: "no-store",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    reply = JSON.parse((await response.text()) || "null");
  } catch {
    // A proxy's own error page is no answer from the server either.
    throw new Refusal("offline");
  }
  const lead = Date.parse(response.headers.get("Date") ?? "") - Date.now();
  clockLead = Math.abs(lead) > 2000 ? lead : 0;
  if (response.ok) return reply;
  if (response.status === 401 && bearer) expire(bearer);
  const retryAfter = Number(response.headers.get("Retry-After")) || 0;
  throw new Refusal(reply?.code ?? "offline", reply?.detail, retryAfter);
}

/**
 * Repeats an attempt until the server gives a real answer. Only for reads and keyed commands.
 * @template T
 * @param {() => Promise<T>} attempt
 * @param {AbortSignal} signal
 * @param {() => void} [onDelay]
 * @returns {Promise<T>}
 */
export async function insist(attempt, signal, onDelay) {
  for (let wait = 250; ; wait = Math.min(wait * 2, LONGEST_PAUSE_MS)) {
    signal.throwIfAborted();
    try {
      const reply = await attempt();
      signal.throwIfAborted();
      return reply;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const briefly = error.code === "rate_limited" && error.retryAfter <= 10;
      if (!PASSING.has(error.code) && !briefly) throw error;
      onDelay?.();
      const pause = Math.max(wait, error.retryAfter * 1000);
      await new Promise((resume) => setTimeout(resume, pause));
    }
  }
}

/**
 * @template T
 * @param {string} path @param {AbortSignal} signal @param {() => void} [onDelay]
 * @returns {Promise<T>}
 */
export const read = (path, signal, onDelay) => insist(() => request("GET", path), signal, onDelay);

/**
 * Every page of a list.
 * @template Item
 * @param {string} path with a query @param {AbortSignal} signal
 */
export async function readAll(path, signal) {
  /** @type {Item[]} */
  const items = [];
  for (let cursor = ""; ; ) {
    /** @type {Api.Page<Item>} */
    const page = await read(path + cursor, signal);
    items.push(...page.items);
    if (!page.next) return items;
    cursor = `&cursor=${encodeURIComponent(page.next)}`;
  }
}

/** 32 hex digits. Unlike `randomUUID`, this works on plain HTTP too. */
export function randomHex() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
