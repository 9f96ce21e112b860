// As little of a WebSocket client as the load needs. The generator shares its cores with the
// server, and the `ws` package took as much CPU for each command as a Fivefold service.
import { connect } from "node:net";

const TEXT = 0x81;
const PING = 0x89;
const PONG = 0x8a;
const READ_BUFFER = Buffer.alloc(1 << 20);

export class Socket {
  #unread = "";
  #upgraded = false;

  // Await `opened` before sending. Texts are Latin-1: one character a byte.
  constructor(url, onText) {
    const { hostname: host, port, pathname, search } = new URL(url);
    const callback = (size) => this.#read(READ_BUFFER.latin1Slice(0, size));
    this.onText = onText;
    this.opened = new Promise((resolve) => {
      this.onOpen = resolve;
    });
    this.tcp = connect({ host, port, noDelay: true, onread: { buffer: READ_BUFFER, callback } });
    this.tcp.on("end", () => {
      throw new Error("The server closed a socket.");
    });
    this.tcp.write(
      `GET ${pathname}${search} HTTP/1.1\r\nHost: ${host}:${port}\r\nUpgrade: websocket\r\n` +
        "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n" +
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n",
    );
  }

  send(text, kind = TEXT) {
    const size = text.length;
    const head = size < 126 ? [kind, 0x80 | size] : [kind, 0xfe, size >> 8, size & 0xff];
    // A mask of zeros leaves the text as it is.
    this.tcp.write(`${String.fromCharCode(...head)}\0\0\0\0${text}`, "latin1");
  }

  next() {
    return new Promise((resolve) => {
      this.onText = resolve;
    });
  }

  close() {
    this.tcp.destroy();
  }

  #read(chunk) {
    let data = this.#unread + chunk;
    if (!this.#upgraded && data.includes("\r\n\r\n")) {
      if (!data.startsWith("HTTP/1.1 101")) throw new Error(`No upgrade: ${data}`);
      data = data.slice(data.indexOf("\r\n\r\n") + 4);
      this.#upgraded = true;
      this.onOpen();
    }
    while (this.#upgraded && data.length >= 2) {
      const [kind, short] = [data.charCodeAt(0), data.charCodeAt(1)];
      if ((kind !== TEXT && kind !== PING) || short > 126) throw new Error(`Odd frame: ${data}`);
      const start = short < 126 ? 2 : 4;
      const end = start + (short < 126 ? short : data.charCodeAt(2) * 256 + data.charCodeAt(3));
      if (!(data.length >= end)) break;
      if (kind === PING) this.send(data.slice(start, end), PONG);
      else this.onText(data.slice(start, end));
      data = data.slice(end);
    }
    this.#unread = data;
  }
}
