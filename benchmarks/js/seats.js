// One client of each server, on a bare WebSocket. `send` has one command in flight, and calls
// `done` when the server has confirmed the new state. Anything else ends the run.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import WebSocket from "ws";

let randomness = "";

function hex(digits) {
  if (randomness.length < digits) randomness = randomBytes(16384).toString("hex");
  const taken = randomness.slice(0, digits);
  randomness = randomness.slice(digits);
  return taken;
}

export function open(url) {
  const options = { perMessageDeflate: false, skipUTF8Validation: true };
  const socket = new WebSocket(url.replace("http", "ws"), options);
  socket.on("close", (code) => {
    throw new Error(`The server closed a socket with ${code}.`);
  });
  return socket;
}

export class FivefoldSeat {
  static async join(url, rules = "yahtzee") {
    const { token } = await (await fetch(`${url}/v1/guests`, { method: "POST" })).json();
    const socket = open(`${url}/v1/ws`);
    await once(socket, "open");
    socket.send(JSON.stringify({ id: "a", type: "auth", token }));
    await once(socket, "message");
    return new FivefoldSeat(socket, rules);
  }

  constructor(socket, rules) {
    this.socket = socket;
    this.rules = rules;
    socket.on("message", (data) => {
      const { game } = JSON.parse(data);
      if (!(game?.version >= this.version)) throw new Error(`Not confirmed: ${data}`);
      this.game = game.id;
      this.done(game.status === "finished");
    });
  }

  send([type, argument], done) {
    const frame = { id: "c", type, key: hex(32) };
    if (type === "start") frame.rules = this.rules;
    else frame.game = this.game;
    if (type === "roll") frame.entropy = hex(32);
    else if (type === "hold") frame.positions = argument;
    else if (type === "score") Object.assign(frame, { box: argument, cross_off: true });
    this.version = type === "start" ? 1 : this.version + 1;
    this.done = done;
    this.socket.send(JSON.stringify(frame));
  }
}

// socket.io's framing: "0" opens, "2" and "3" are ping and pong, "40" joins, "42" is an event.
const EVENT = "42/yahtzee,";

export class BoardgameSeat {
  static async join(url) {
    const socket = open(`${url}/socket.io/?EIO=4&transport=websocket`);
    await once(socket, "message");
    socket.send("40/yahtzee,");
    await once(socket, "message");
    return new BoardgameSeat(socket);
  }

  constructor(socket) {
    this.socket = socket;
    socket.on("message", (data) => {
      const text = data.toString();
      if (text === "2") return socket.send("3");
      const [kind, , body] = JSON.parse(text.slice(EVENT.length));
      if (kind === "matchData") return;
      const state = kind === "sync" ? body.state : body;
      if (state._stateID !== this.version) throw new Error(`Not confirmed: ${text}`);
      this.done(Boolean(state.ctx.gameover));
    });
  }

  send([type, argument], done) {
    let event;
    if (type === "start") {
      // Its cheapest start: syncing an unknown match creates it, with no lobby and no credentials.
      this.game = hex(16);
      this.version = 0;
      event = ["sync", this.game, "0", null, 1];
    } else {
      const payload = { type, args: argument ? [argument] : [], playerID: "0" };
      event = ["update", { type: "MAKE_MOVE", payload }, this.version++, this.game, "0"];
    }
    this.done = done;
    this.socket.send(EVENT + JSON.stringify(event));
  }
}
