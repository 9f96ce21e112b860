// Two clients of each server, who play each other. A command is done when both have seen its effect.
import {
  boardgameMove,
  boardgameSocket,
  fieldsOf,
  hex,
  newGuest,
  numberAfter,
  signedIn,
} from "./seats.js";

const STARTED = 3;

export class FivefoldDuel {
  static async join(url) {
    const guests = [await newGuest(url), await newGuest(url)];
    const sockets = await Promise.all(guests.map(({ token }) => signedIn(url, token)));
    return new FivefoldDuel(sockets, guests[1].player.id);
  }

  constructor(sockets, opponent) {
    [this.sockets, this.opponent] = [sockets, opponent];
  }

  send([type, argument, seat], done) {
    if (type === "start") return this.#start().then(() => done(false));
    [this.reached, this.done] = [Number.POSITIVE_INFINITY, done];
    this.#say(seat, type, `"key":"${hex(32)}","game":"${this.game}"${fieldsOf(type, argument)}`);
  }

  #say(seat, type, fields) {
    this.sockets[seat].send(`{"id":"c","type":"${type}",${fields}}`);
  }

  async #ask(seat, type, fields) {
    this.#say(seat, type, fields);
    const reply = JSON.parse(await this.sockets[seat].next());
    if (!reply.ok) throw new Error(`Refused: ${JSON.stringify(reply)}`);
    return reply.game;
  }

  async #start() {
    const terms = `"key":"${hex(32)}","rules":"yahtzee","opponents":["${this.opponent}"]`;
    this.game = (await this.#ask(0, "challenge", terms)).id;
    await this.#ask(1, "accept", `"key":"${hex(32)}","game":"${this.game}"`);
    const watched = `"game":"${this.game}","after":${STARTED}`;
    await Promise.all([0, 1].map((seat) => this.#ask(seat, "watch", watched)));
    this.seen = [STARTED, STARTED];
    for (const seat of [0, 1]) this.sockets[seat].onText = (text) => this.#hear(seat, text);
  }

  #hear(seat, text) {
    const version = numberAfter('"version":', text);
    if (version < 0) throw new Error(`Not confirmed: ${text}`);
    if (text.startsWith('{"event"')) this.seen[seat] = version;
    else [this.reached, this.finished] = [version, text.includes('"status":"finished"')];
    if (Math.min(...this.seen) >= this.reached) this.done(this.finished);
  }
}

const EVENT = "42/duel,";

export class BoardgameDuel {
  static async join(url) {
    return new BoardgameDuel(await Promise.all([0, 1].map(() => boardgameSocket(url, "duel"))));
  }

  constructor(sockets) {
    this.sockets = sockets;
    for (const socket of sockets) socket.onText = (text) => this.#hear(socket, text);
  }

  send([type, argument, seat], done) {
    [this.waiting, this.done] = [2, done];
    if (type === "start") {
      [this.game, this.version] = [hex(16), 0];
      for (const [own, socket] of this.sockets.entries())
        socket.send(`${EVENT}["sync","${this.game}","${own}",null,2]`);
    } else {
      const move = boardgameMove(type, argument, this.version++, this.game, seat);
      this.sockets[seat].send(EVENT + move);
    }
  }

  #hear(socket, text) {
    if (text === "2") return socket.send("3");
    if (text.startsWith(`${EVENT}["matchData"`)) return;
    if (numberAfter('"_stateID":', text) !== this.version)
      throw new Error(`Not confirmed: ${text}`);
    this.waiting -= 1;
    if (!this.waiting) this.done(text.includes('"gameover":'));
  }
}
