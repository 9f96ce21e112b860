/** Whether what the tab shows is being kept up to date. */

import { Topic } from "./topic.js";

/** @typedef {import("../../client/socket.js").ConnectionState | "connecting"} State */

/** @type {State} */
let current = "connecting";
/** @type {Topic<State>} */
const changes = new Topic();

export const connection = () => current;
/** It says `live` again after each reconnection, however quick. */
export const onConnection = changes.on;

/** @param {State} state */
export function setConnection(state) {
  current = state;
  changes.tell(state);
}
