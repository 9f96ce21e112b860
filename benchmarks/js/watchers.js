// Dashboards. Each calls `saw` with the number of rows of every board that it is sent.
import { once } from "node:events";
import { get } from "node:http";
import { BOARD } from "./finishes.js";
import { Socket } from "./socket.js";

const TOTAL = /"total":(\d+)/;

export async function watchBySse(url, saw) {
  const request = get(`${url}/v1/rankings/${BOARD}/stream`, { agent: false });
  const [response] = await once(request, "response");
  if (response.statusCode !== 200) throw new Error(`A stream got ${response.statusCode}.`);
  let unread = "";
  response.setEncoding("latin1").on("data", (chunk) => {
    const messages = (unread + chunk).split("\n\n");
    unread = messages.pop();
    for (const message of messages) report(message, saw);
  });
}

export async function watchBySocket(url, saw) {
  const socket = new Socket(`${url}/v1/ws`, (text) => report(text, saw));
  await socket.opened;
  socket.send(JSON.stringify({ id: "w", type: "watch", board: BOARD }));
}

function report(message, saw) {
  const found = TOTAL.exec(message);
  if (found) saw(Number(found[1]));
}
