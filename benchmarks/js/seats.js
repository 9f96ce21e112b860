// One client of each server. `send` has one command in flight, and calls `done` when a reply shows
// the version that the command must lead to. Any other reply ends the run.
import { randomBytes } from "node:crypto";
import { Socket } from "./socket.js";

let randomness = "";

function hex(digits) {
  if (randomness.length < digits) randomness = randomBytes(16384).toString("hex");
  const taken = randomness.slice(0, digits);
  randomness = randomness.slice(digits);
  return taken;
}

function numberAfter(label, text) {
  const start = text.indexOf(label) + label.length;
  return start < label.length ? -1 : Number.parseInt(text.slice(start, start + 8), 10);
}

export class FivefoldSeat {
  static async join(url, rules = "yahtzee", token = null) {
    token ??= (await (await fetch(`${url}/v1/guests`, { method: "POST" })).json()).token;
    const socket = new Socket(`${url}/v1/ws`);
    await socket.opened;
    socket.send(JSON.stringify({ id: "a", type: "auth", token }));
    await socket.next();
    return new FivefoldSeat(socket, rules);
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
    let fields = type === "start" ? `"rules":"${this.rules}"` : `"game":"${this.game}"`;
    if (type === "roll") fields += `,"entropy":"${hex(32)}"`;
    else if (type === "hold") fields += `,"positions":${argument}`;
    else if (type === "score") fields += `,"box":${argument},"cross_off":true`;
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
    const socket = new Socket(`${url}/socket.io/?EIO=4&transport=websocket`);
    await socket.next();
    socket.send("40/yahtzee,");
    await socket.next();
    return new BoardgameSeat(socket);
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

  send([type, argument = ""], done) {
    this.done = done;
    if (type === "start") {
      // Its cheapest start: syncing an unknown match creates it, with no lobby and no credentials.
      this.game = hex(16);
      this.version = 0;
      this.socket.send(`${EVENT}["sync","${this.game}","0",null,1]`);
    } else {
      const payload = `{"type":"${type}","args":[${argument}],"playerID":"0"}`;
      const action = `{"type":"MAKE_MOVE","payload":${payload}}`;
      this.socket.send(`${EVENT}["update",${action},${this.version++},"${this.game}","0"]`);
    }
  }
}
