/** Requests and server-sent events, both over `fetch`. */

import { ConnectionError, Refusal, WrongServer } from "./errors.js";
import { isPassing, pauseAfter, sleep } from "./retry.js";

// The gateway answers a command in 6 seconds, a read in 20, and a quiet stream every 15.
const COMMAND_MS = 10_000;
const REPLY_MS = 30_000;
const SILENCE_MS = 40_000;
const LONGEST_WAIT_SECONDS = 3600;

/** @typedef {Record<string, string | number | null | undefined>} Query */

export class Http {
  #url;
  /** @type {Set<AbortController>} */
  #open = new Set();
  #closed = false;
  #hasReachedFivefold = false;
  /** @type {boolean | undefined} */
  #fetchStreams;

  /** How far the server's clock is ahead of this device's, in milliseconds. */
  clockLead = 0;

  /**
   * @param {string} url @param {string | null} token
   * @param {(token: string, refusal: Refusal) => void} onSignedOut
   */
  constructor(url, token, onSignedOut) {
    this.#url = url;
    this.token = token;
    this.onSignedOut = onSignedOut;
  }

  close() {
    this.#closed = true;
    for (const controller of this.#open) controller.abort();
  }

  /**
   * Runs a job with a signal of its own, which `close` gives.
   * @template T @param {(signal: AbortSignal) => Promise<T>} job
   */
  async closable(job) {
    const controller = this.#begin();
    try {
      return await job(controller.signal);
    } finally {
      this.#open.delete(controller);
    }
  }

  /**
   * One try.
   * @param {string} method @param {string} path
   * @param {{query?: Query, body?: unknown, key?: string, keepalive?: boolean}} [parts]
   * @returns {Promise<any>}
   */
  async request(method, path, { query = {}, body, key, keepalive } = {}) {
    /** @type {Record<string, string>} */
    const headers = body === undefined ? {} : { "Content-Type": "application/json" };
    // A key may be any text, but a header may not.
    if (key) headers["Idempotency-Key"] = key.replace(/[^!-~]+/gu, encodeURIComponent);
    const controller = this.#begin();
    const timer = setTimeout(() => controller.abort(), key ? COMMAND_MS : REPLY_MS);
    try {
      const sending = { method, body: JSON.stringify(body), keepalive, signal: controller.signal };
      const response = await this.#fetch(path, query, headers, sending);
      const text = await this.#reaching(response.text());
      const reply = text ? parse(text) : null;
      if (reply === undefined) throw this.#strange(response);
      this.#hasReachedFivefold = true;
      return reply;
    } finally {
      clearTimeout(timer);
      this.#open.delete(controller);
    }
  }

  /**
   * Each event's data and id. It reconnects for as long as it takes.
   * @param {string} path @param {Query} query @param {AbortSignal} [signal] ends it
   * @returns {AsyncGenerator<[any, string], void>}
   */
  async *stream(path, query, signal) {
    let last = "";
    for (let failures = 0; !(this.#closed || signal?.aborted); failures++) {
      const controller = this.#begin();
      const abort = () => controller.abort();
      signal?.addEventListener("abort", abort);
      try {
        for await (const [data, id] of this.#events(path, query, last, controller)) {
          if (data === undefined) return;
          [last, failures] = [id, 0];
          yield [data, id];
        }
        await sleep(pauseAfter(null, failures), controller.signal);
      } catch (error) {
        if (!isPassing(error)) throw error;
        await sleep(pauseAfter(error, failures), controller.signal);
      } finally {
        abort();
        signal?.removeEventListener("abort", abort);
        this.#open.delete(controller);
      }
    }
  }

  /**
   * One connection's events; or one with no data, if nothing more will ever come.
   * @param {string} path @param {Query} query @param {string} last
   * @param {AbortController} controller
   * @returns {AsyncGenerator<[unknown, string], void>}
   */
  async *#events(path, query, last, controller) {
    /** @type {<T>(step: Promise<T>) => Promise<T>} */
    const inTime = (step) => {
      const timer = setTimeout(() => controller.abort(), SILENCE_MS);
      return step.finally(() => clearTimeout(timer));
    };
    // A fetch that cannot stream waits for a reply's end, so a short reply has to show that.
    if (this.#fetchStreams === undefined && !("body" in Response.prototype))
      await this.request("GET", "/v1/site");
    if (this.#fetchStreams === false) throw cannotStream();
    const headers = last ? { "Last-Event-ID": last } : undefined;
    const response = await inTime(this.#fetch(path, query, headers, { signal: controller.signal }));
    if (response.status === 204) return yield [undefined, last];
    if (/html|json/.test(response.headers.get("Content-Type") ?? "")) throw this.#strange(response);
    if (!response.body?.getReader) throw cannotStream();
    this.#hasReachedFivefold = true;
    const [reader, decoder] = [response.body.getReader(), new TextDecoder()];
    let [rest, id, data] = ["", "", ""];
    for (;;) {
      const { value } = await inTime(this.#reaching(reader.read()));
      if (value === undefined) return;
      const lines = (rest + decoder.decode(value, { stream: true })).split(/\r?\n/);
      rest = lines.pop() ?? "";
      for (const line of lines) {
        if (line.startsWith("id: ")) id = line.slice(4);
        else if (line.startsWith("data: ")) data = line.slice(6);
        else if (!line && data) yield [JSON.parse(data), id];
        if (!line) data = "";
      }
    }
  }

  /**
   * @param {string} path @param {Query} query
   * @param {Record<string, string> | undefined} headers @param {RequestInit} sending
   */
  async #fetch(path, query, headers, sending) {
    const url = new URL(this.#url + path);
    for (const [name, value] of Object.entries(query)) {
      if (value !== null && value !== undefined) url.searchParams.set(name, String(value));
    }
    const all = new Headers(headers);
    // There a 401 is about the password.
    const token = path === "/v1/sessions" ? null : this.token;
    if (token) all.set("Authorization", `Bearer ${token}`);
    const response = await this.#reaching(fetch(url, { ...sending, headers: all }));
    const lead = Date.parse(response.headers.get("Date") ?? "") - Date.now();
    this.clockLead = Math.abs(lead) > 2000 ? lead : 0;
    if (response.ok) {
      if (response.status !== 204 && sending.method !== "HEAD")
        this.#fetchStreams = Boolean(response.body?.getReader);
      return response;
    }
    const problem = parse(await this.#reaching(response.text()));
    if (!isOwnProblem(problem)) throw this.#strange(response);
    this.#hasReachedFivefold = true;
    const refusal = new Refusal(problem.code, problem.detail, problem.retry_after, problem.ban);
    if (response.status === 401 && token) this.onSignedOut(token, refusal);
    throw refusal;
  }

  /** The error for a reply that is not Fivefold's, such as a proxy's. @param {Response} response */
  #strange({ url, status, headers }) {
    const text = `${url} answered ${status}, but not as Fivefold does.`;
    if (status === 429) return new Refusal("rate_limited", text, this.#secondsAsked(headers));
    if (status >= 500 || status === 408 || this.#hasReachedFivefold)
      return new ConnectionError(text);
    return new WrongServer(`${text} Check the URL.`);
  }

  /** `Retry-After` is a number of seconds, or a date. @param {Headers} headers */
  #secondsAsked(headers) {
    const asked = headers.get("Retry-After") ?? "";
    const now = Date.now() + this.clockLead;
    const seconds = /^\d+$/.test(asked) ? Number(asked) : (Date.parse(asked) - now) / 1000;
    return seconds > 0 ? Math.min(Math.ceil(seconds), LONGEST_WAIT_SECONDS) : null;
  }

  /** @template T @param {Promise<T>} step */
  async #reaching(step) {
    try {
      return await step;
    } catch (cause) {
      const text = this.#closed ? "The client is closed." : `Cannot reach ${this.#url}.`;
      throw new ConnectionError(text, { cause });
    }
  }

  #begin() {
    const controller = new AbortController();
    if (this.#closed) controller.abort();
    this.#open.add(controller);
    return controller;
  }
}

/** It is undefined if the text is not JSON. @param {string} text */
function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Other servers' errors have a `code` too. @param {any} problem */
const isOwnProblem = (problem) =>
  typeof problem?.code === "string" && typeof problem.detail === "string";

const cannotStream = () =>
  new TypeError(
    "This fetch has no streaming body, which subscriptions need. " +
      "Give the client `socket: true`, or use a fetch that streams.",
  );
