/** Subscriptions over one WebSocket. It reconnects, and takes each up where it left off. */

import { Refusal } from "./errors.js";
import { isPassing, pauseAfter } from "./retry.js";

const PING_MS = 3000;
const PINGS_BEFORE_RECONNECTING = 4;

/**
 * @typedef {"live" | "stalled" | "lost"} ConnectionState `stalled`: the gateway answers, but its
 * store or a service does not work
 * @typedef {import("./shapes.js").Schemas["ServerFrame"]} Frame
 * @typedef {{game: string} | {board: string} | {tournament: string} | {me: true} | {names: true}} Subject
 * @typedef {{subject: Subject, from: () => object, take: (news: Frame | Refusal) => void}} Watch
 */

export class Socket {
  #url;
  #http;
  #onState;
  #spectator;
  /** @type {Map<string, Watch>} */
  #watches = new Map();
  /** @type {Map<string | null, (refusal?: Refusal) => void>} */
  #awaited = new Map();
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {ConnectionState | undefined} */
  #state;
  #closing = new AbortController();
  #unansweredPings = 0;
  #failures = 0;
  #lastId = 0;
  #pinging = 0;
  #reconnection = 0;

  /**
   * @param {string} url @param {import("./http.js").Http} http
   * @param {(state: ConnectionState) => void} onState @param {boolean} [spectator]
   */
  constructor(url, http, onState, spectator) {
    this.#url = `${url.replace(/^http/, "ws")}/v1/ws`;
    this.#http = http;
    this.#onState = onState;
    this.#spectator = spectator;
  }

  /** The server keeps one watch of a subject for each socket. @param {Subject} subject */
  isWatching(subject) {
    return this.#watches.has(JSON.stringify(subject));
  }

  /**
   * Every push on the socket, for the caller to pick from.
   * @param {Subject} subject @param {() => object} from asked again at each reconnection
   * @param {AbortSignal} [signal] @returns {AsyncGenerator<Frame, void>}
   */
  async *watch(subject, from, signal) {
    const [name, signals] = [JSON.stringify(subject), [this.#closing.signal, signal]];
    if (signals.some((one) => one?.aborted)) return;
    /** @type {(Frame | Refusal)[]} */
    const queue = [];
    let wake = () => {};
    /** @type {Watch} */
    const watch = { subject, from, take: (news) => queue.push(news) && wake() };
    const isOn = () => this.#watches.get(name) === watch;
    const end = () => {
      for (const one of signals) one?.removeEventListener("abort", end);
      if (isOn() && this.#watches.delete(name)) this.#send({ type: "unwatch", ...subject });
      wake();
    };
    for (const one of signals) one?.addEventListener("abort", end);
    this.#watches.set(name, watch);
    if (this.#socket) this.#begin(watch);
    else this.#connect();
    try {
      while (isOn()) {
        const news = queue.shift();
        if (news instanceof Refusal) throw news;
        if (news) yield news;
        else await new Promise((resolve) => (wake = () => resolve(undefined)));
      }
    } finally {
      end();
    }
  }

  /** For a new token. */
  restart() {
    if (this.#socket && !this.#closing.signal.aborted) this.#connect();
  }

  close() {
    this.#closing.abort();
    this.#hangUp();
  }

  #connect() {
    this.#hangUp();
    this.#unansweredPings = 1;
    this.#pinging = setInterval(() => this.#tick(), PING_MS);
    this.#socket = new WebSocket(this.#url);
    this.#socket.onopen = () => this.#greet();
    this.#socket.onclose = () => this.#lose();
    this.#socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
  }

  #greet() {
    const { token } = this.#http;
    if (token) {
      this.#send({ type: "auth", token, spectator: this.#spectator }, (refusal) => {
        if (isPassing(refusal)) this.#lose();
        else if (refusal) this.#http.onSignedOut(token, refusal);
      });
    }
    for (const watch of this.#watches.values()) this.#begin(watch);
    this.#ping(true);
  }

  /** @param {Watch} watch */
  #begin(watch) {
    const used = this.#socket;
    const again = () =>
      used === this.#socket && [...this.#watches.values()].includes(watch) && this.#begin(watch);
    this.#send({ type: "watch", ...watch.subject, ...watch.from() }, (refusal) => {
      if (isPassing(refusal)) setTimeout(again, pauseAfter(refusal, 5));
      else if (refusal) watch.take(refusal);
    });
  }

  /** @param {Frame} frame */
  #receive(frame) {
    if (!("ok" in frame)) {
      for (const watch of this.#watches.values()) watch.take(frame);
      return;
    }
    const { id, error } = frame;
    this.#awaited.get(id)?.(
      error ? new Refusal(error.code, error.detail, error.retry_after, error.ban) : undefined,
    );
    this.#awaited.delete(id);
  }

  /** A pulled cable closes nothing, so silence has to count as a lost connection. */
  #tick() {
    if (this.#unansweredPings) this.#report("lost");
    if (++this.#unansweredPings > PINGS_BEFORE_RECONNECTING) this.#lose();
    else this.#ping();
  }

  #ping(isFirst = false) {
    this.#send({ type: "ping", ready: true }, (refusal) => {
      this.#unansweredPings = this.#failures = 0;
      if (isFirst) this.#state = undefined;
      this.#report(refusal ? "stalled" : "live");
    });
  }

  /** @param {object} frame @param {(refusal?: Refusal) => void} [onReply] */
  #send(frame, onReply) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    const id = String(++this.#lastId);
    if (onReply) this.#awaited.set(id, onReply);
    this.#socket.send(JSON.stringify({ id, ...frame }));
  }

  /** @param {ConnectionState} state */
  #report(state) {
    const before = this.#state;
    this.#state = state;
    if (state !== before) this.#onState(state);
  }

  #lose() {
    this.#hangUp();
    this.#reconnection = setTimeout(() => this.#connect(), pauseAfter(null, this.#failures + 2));
    // One drop is routine (a sign-out, a phone waking up), so it is not reported.
    if (++this.#failures > 1) this.#report("lost");
  }

  #hangUp() {
    clearTimeout(this.#reconnection);
    clearInterval(this.#pinging);
    this.#awaited.clear();
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
  }
}
