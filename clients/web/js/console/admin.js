/** The operator's token, and the requests that are made with it. */

import { Client } from "../../client/index.js";
import { readAs } from "../api/client.js";
import { Topic } from "../state/topic.js";

/** @typedef {Api.Schemas["Operator"]} Operator */

// Not beside the players' sessions, which outlast the tab.
const KEY = "fivefold.operator";
const RANKS = ["backend", "auditor", "moderator", "admin"];

/** @type {Topic<void>} */
const changes = new Topic();
/** @type {Operator | undefined} */
let current;

const client = new Client(location.origin, {
  token: sessionStorage.getItem(KEY),
  patience: 3,
  onSignedOut: signOut,
});

// The replay and the review are the site's own pages, which read through the site's client.
readAs(client.token);

export const operator = () => current;
export const onOperator = changes.on;
/** @param {Operator["role"]} role */
export const may = (role) => RANKS.indexOf(current?.role ?? "") >= RANKS.indexOf(role);

/** @param {string} path @param {AbortSignal} [signal] */
export const get = (path, signal) => client.with({ signal }).request("GET", `/v1/admin/${path}`);

/** @param {string} path @param {object} body */
export const post = (path, body) => client.request("POST", `/v1/admin/${path}`, body);

/** For a reply that is not JSON. @param {string} path */
export const fetchRaw = (path) =>
  fetch(`/v1/admin/${path}`, { headers: { Authorization: `Bearer ${client.token}` } });

/** After a reload. */
export async function resume() {
  if (client.token) current ??= await get("me");
}

/** @param {string} token */
export async function signIn(token) {
  current = await new Client(location.origin, { token, patience: 0 }).request(
    "GET",
    "/v1/admin/me",
  );
  client.token = token;
  readAs(token);
  sessionStorage.setItem(KEY, token);
  changes.tell();
}

export function signOut() {
  [current, client.token] = [undefined, null];
  readAs(null);
  sessionStorage.removeItem(KEY);
  changes.tell();
}
