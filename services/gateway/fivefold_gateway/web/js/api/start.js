/** Ways into a game. A visitor becomes a guest on the way. */

import { keepCommitment } from "../fair/receipts.js";
import { insist, randomHex, request } from "./http.js";
import { me, setSession } from "./session.js";

/** @param {Api.Terms} terms @param {string[]} opponents @param {AbortSignal} signal */
export function startGame(terms, opponents, signal) {
  const { rules, practice, turn_seconds } = terms;
  return opponents.length
    ? sitDown("/v1/challenges", { rules, practice, turn_seconds, opponents }, signal)
    : sitDown("/v1/games", { rules, practice }, signal);
}

/** @param {string} game @param {AbortSignal} signal */
export const acceptChallenge = (game, signal) => sitDown(`/v1/games/${game}/accept`, {}, signal);

/** @param {string} id @param {AbortSignal} signal */
export const acceptInvitation = (id, signal) => sitDown(`/v1/invitations/${id}/accept`, {}, signal);

/** @param {Api.Terms} terms @returns {Promise<Api.Invitation>} */
export async function invite(terms) {
  await bePlayer();
  return request("POST", "/v1/invitations", { body: terms });
}

/** @param {string} path @param {object} body @param {AbortSignal} signal */
async function sitDown(path, body, signal) {
  await bePlayer();
  const key = randomHex();
  /** @type {Api.Game} */
  const game = await insist(() => request("POST", path, { body, key }), signal);
  keepCommitment(game.id, game.commitment);
  return game;
}

async function bePlayer() {
  if (!me()) setSession(await request("POST", "/v1/guests"));
}
