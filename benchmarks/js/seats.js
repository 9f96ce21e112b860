// One client of each server. `send` has one command in flight, and calls `done` when a reply shows
// the version that the command must lead to. Any other reply ends the run.
import { randomBytes } from "node:crypto";
import { Socket } from "./socket.js";

let randomness = "";

export function hex(digits) {
  if (randomness.length < digits) randomness = randomBytes(16384).toString("hex");
  const taken = randomness.slice(0, digits);
  randomness = randomness.slice(digits);
  return taken;
}

export function numberAfter(label, text) {
  const start = text.indexOf(label) + label.length;
  return start < label.length ? -1 : Number.parseInt(text.slice(start, start + 8), 10);
}

// Those of a move, each with a comma before it.
export function fieldsOf(type, argument) {
  if (type === "roll") return `,"entropy":"${hex(32)}"`;
  if (type === "hold") return `,"positions":${argument}`;
  return type === "score" ? `,"box":${argument},"cross_off":true` : "";
}

export function boardgameMove(type, argument, version, game, seat = 0) {
  const payload = `{"type":"${type}","args":[${argument ?? ""}],"playerID":"${seat}"}`;
  return `["update",{"type":"MAKE_MOVE","payload":${payload}},${version},"${game}","${seat}"]`;
}

export const newGuest = async (url) => (await fetch(`${url}/v1/guests`, { method: "POST" })).json();

export async function signedIn(url, token) {
  const socket = new Socket(`${url}/v1/ws`);
  await socket.opened;
  socket.send(JSON.stringify({ id: "a", type: "auth", token }));
  await socket.next();
  return socket;
}

export async function boardgameSocket(url, name) {
  const socket = new Socket(`${url}/socket.io/?EIO=4&transport=websocket`);
  await socket.next();
  socket.send(`40/${name},`);
  await socket.next();
  return socket;
}

export class FivefoldSeat {
  static async join(url, rules = "yahtzee", token = null) {
    return new FivefoldSeat(await signedIn(url, token ?? (await newGuest(url)).token), rules);
  }

  constructor(socket, rules) {
    this.socket = socket;
    this.rules = rules;
    socket.onText = (text) => {
      const version = numberAfter('"version":', text);
      // The last move is followed by GameFinished.
      const finished = version === this.version + 1 && text.includes('"status":"finished"');
      if (version !== this.version && !finished) throw new Error(`Not confirmed: ${text}`);
      if (version === 1) this.game = JSON.parse(text).game.id;
      this.done(finished);
    };
  }

  send([type, argument], done) {
    const subject = type === "start" ? `"rules":"${this.rules}"` : `"game":"${this.game}"`;
    const fields = subject + fieldsOf(type, argument);
    this.version = type === "start" ? 1 : this.version + 1;
    this.done = done;
    this.socket.send(`{"id":"c","type":"${type}","key":"${hex(32)}",${fields}}`);
  }
}

// socket.io's framing: "0" opens, "2" and "3" are ping and pong, "40" joins, "42" is an event.
const EVENT = "42/yahtzee,";
const MATCH_DATA = `${EVENT}["matchData"`;

export class BoardgameSeat {
  static async join(url) {
    return new BoardgameSeat(await boardgameSocket(url, "yahtzee"));
  }

  constructor(socket) {
    this.socket = socket;
    socket.onText = (text) => {
      if (text === "2") return socket.send("3");
      if (text.startsWith(MATCH_DATA)) return;
      const version = numberAfter('"_stateID":', text);
      if (version !== this.version) throw new Error(`Not confirmed: ${text}`);
      this.done(text.includes('"gameover":'));
    };
  }

  send([type, argument], done) {
    this.done = done;
    if (type === "start") {
      // Its cheapest start: syncing an unknown match creates it, with no lobby and no credentials.
      this.game = hex(16);
      this.version = 0;
      this.socket.send(`${EVENT}["sync","${this.game}","0",null,1]`);
    } else {
      this.socket.send(EVENT + boardgameMove(type, argument, this.version++, this.game));
    }
  }
}
