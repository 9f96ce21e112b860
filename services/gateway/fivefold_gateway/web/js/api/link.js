/** The page's one WebSocket. It reconnects by itself and takes up every watch where it left off. */

import { expire, onSession, token } from "./session.js";

const PING_MS = 10_000;
const LONGEST_PAUSE_MS = 4000;

/**
 * @typedef {object} Watch
 * @property {{game: string} | {board: string} | {me: true}} target
 * @property {() => object} [from] the rest of the frame, asked for again at each reconnection
 * @property {(frame: Api.Frame) => void} receive is offered every frame
 */

/** @type {Set<Watch>} */
const watches = new Set();
/** @type {Map<string | null, (refusal?: Api.Problem) => void>} */
const awaited = new Map();
/** @type {Set<(up: boolean) => void>} */
const listeners = new Set();
/** @type {WebSocket | undefined} */
let socket;
let ready = false;
let heard = true;
let failures = 0;
let lastId = 0;
let reconnection = 0;

export const linkIsUp = () => ready;

/** @param {(up: boolean) => void} listener */
export function onLink(listener) {
  listeners.add(listener);
}

/**
 * @param {string} game @param {() => number} after
 * @param {(event: Api.Event) => void} listener @param {AbortSignal} signal
 */
export function watchGame(game, after, listener, signal) {
  keep(signal, {
    target: { game },
    from: () => ({ after: after() }),
    receive: (frame) => "event" in frame && frame.event.game === game && listener(frame.event),
  });
}

/**
 * @param {string} board such as `general/current` @param {number} limit
 * @param {(board: Api.Board) => void} listener @param {AbortSignal} signal
 */
export function watchBoard(board, limit, listener, signal) {
  keep(signal, {
    target: { board },
    from: () => ({ limit }),
    receive: (frame) => "watch" in frame && frame.watch === board && listener(frame.board),
  });
}

/** Follows whoever is signed in. @param {(change: Api.MeChange) => void} listener */
export function watchMe(listener) {
  keep(null, { target: { me: true }, receive: (frame) => "me" in frame && listener(frame.me) });
}

/** @param {AbortSignal | null} signal @param {Watch} watch */
function keep(signal, watch) {
  if (signal?.aborted) return;
  watches.add(watch);
  signal?.addEventListener("abort", () => {
    watches.delete(watch);
    if (ready) send({ type: "unwatch", ...watch.target });
  });
  if (ready) begin(watch);
  else if (!socket) connect();
}

/** @param {Watch} watch */
function begin(watch) {
  if ("me" in watch.target && !token()) return;
  const used = socket;
  send({ type: "watch", ...watch.target, ...watch.from?.() }, (refusal) => {
    if (!refusal || refusal.code === "not_found" || refusal.code === "invalid_request") return;
    const again = () => socket === used && ready && watches.has(watch) && begin(watch);
    setTimeout(again, (refusal.retry_after ?? 2) * 1000);
  });
}

/** @param {object} frame @param {(refusal?: Api.Problem) => void} [onReply] */
function send(frame, onReply) {
  const id = String(++lastId);
  if (onReply) awaited.set(id, onReply);
  socket?.send(JSON.stringify({ id, ...frame }));
}

function connect() {
  hangUp();
  heard = true;
  socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/v1/ws`);
  socket.onopen = greet;
  socket.onclose = lose;
  socket.onmessage = ({ data }) => {
    heard = true;
    /** @type {Api.Frame} */
    const frame = JSON.parse(data);
    if ("ok" in frame) {
      awaited.get(frame.id)?.(frame.error);
      awaited.delete(frame.id);
    } else {
      for (const watch of [...watches]) watch.receive(frame);
    }
  };
}

function greet() {
  const bearer = token();
  send(bearer ? { type: "auth", token: bearer } : { type: "ping" }, (refusal) => {
    if (refusal) {
      lose();
      if (bearer && ["unauthenticated", "blocked"].includes(refusal.code)) expire(bearer);
      return;
    }
    ready = true;
    failures = 0;
    for (const watch of watches) begin(watch);
    for (const listener of listeners) listener(true);
  });
}

function hangUp() {
  clearTimeout(reconnection);
  ready = false;
  awaited.clear();
  if (!socket) return;
  socket.onopen = socket.onclose = socket.onmessage = null;
  socket.close();
}

function lose() {
  hangUp();
  // The jitter keeps a restarted server from being met by every browser at once.
  const pause = Math.min(250 * 2 ** failures++, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
  reconnection = setTimeout(connect, pause);
  // One drop is routine (a sign-out, a phone waking up), so it is not reported.
  if (failures > 1) for (const listener of listeners) listener(false);
}

// A pulled cable closes nothing, so silence has to count as a lost link.
setInterval(() => {
  if (!socket) return;
  if (!heard) return lose();
  heard = false;
  if (ready) send({ type: "ping" });
}, PING_MS);

addEventListener("online", () => socket && connect());
onSession((before) => socket && before?.token !== token() && connect());
