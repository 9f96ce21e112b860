// A client that sends its moves as the site does, over one bare HTTP connection.
import { connect } from "node:net";
import { fieldsOf, hex, newGuest, numberAfter } from "./seats.js";
import { COMMANDS } from "./turns.js";

const READ_BUFFER = Buffer.alloc(1 << 16);

export class HttpSeat {
  #unread = "";

  // The bare route knows no players and no games, so only its status is checked.
  static async join(url, isBare) {
    return new HttpSeat(url, isBare ? hex(56) : (await newGuest(url)).token, isBare);
  }

  constructor(url, token, isBare) {
    const { hostname: host, port } = new URL(url);
    const callback = (size) => this.#read(READ_BUFFER.latin1Slice(0, size));
    this.tcp = connect({ host, port, noDelay: true, onread: { buffer: READ_BUFFER, callback } });
    this.head =
      `HTTP/1.1\r\nHost: ${host}:${port}\r\nOrigin: ${url}\r\nAuthorization: Bearer ${token}\r\n` +
      "Accept: */*\r\nContent-Type: application/json\r\n";
    [this.isBare, this.game] = [isBare, hex(20)];
  }

  send([type, argument], done) {
    const starts = type === "start";
    const path = starts && !this.isBare ? "/v1/games" : `/v1/games/${this.game}/${type}`;
    const body = starts ? '{"rules":"yahtzee"}' : `{${fieldsOf(type, argument).slice(1)}}`;
    [this.version, this.done] = [starts ? 1 : this.version + 1, done];
    const own = `Idempotency-Key: ${hex(32)}\r\nContent-Length: ${body.length}\r\n`;
    this.tcp.write(`POST ${path} ${this.head}${own}\r\n${body}`, "latin1");
  }

  #read(chunk) {
    const text = this.#unread + chunk;
    const start = text.indexOf("\r\n\r\n") + 4;
    const isWhole = start > 3 && text.length >= start + numberAfter("content-length: ", text);
    this.#unread = isWhole ? "" : text;
    if (!isWhole) return;
    const finished = this.version === COMMANDS.length;
    const isRight = this.isBare || numberAfter('"version":', text) === this.version + finished;
    if (!text.startsWith("HTTP/1.1 20") || !isRight) throw new Error(`Not confirmed: ${text}`);
    if (this.version === 1 && !this.isBare) this.game = JSON.parse(text.slice(start)).id;
    this.done(finished);
  }
}
