/** Ways into a game. A visitor becomes a guest on the way. */

import { keepCommitment } from "../fair/receipts.js";
import { insist, randomHex, request } from "./http.js";
import { me, setSession } from "./session.js";

const SHORTEST_USUAL_LIFE = 300;

/**
 * For how many seconds an offer stands unless its maker chooses. The maker throws first, so a timed
 * offer that outlasts their attention hands its taker a win.
 * @param {Api.Terms} terms
 */
export const usualLife = ({ turn_seconds }) =>
  turn_seconds && Math.max(turn_seconds, SHORTEST_USUAL_LIFE);

/** @param {Api.Terms | Api.Offer} terms @param {string[]} opponents @param {AbortSignal} signal */
export function startGame(terms, opponents, signal) {
  const { rules, practice, turn_seconds } = terms;
  const expires_in = "expires_in" in terms ? terms.expires_in : usualLife(terms);
  return opponents.length
    ? sitDown("/v1/challenges", { rules, practice, turn_seconds, expires_in, opponents }, signal)
    : sitDown("/v1/games", { rules, practice }, signal);
}

/** @param {string} game @param {AbortSignal} signal */
export const acceptChallenge = (game, signal) => sitDown(`/v1/games/${game}/accept`, {}, signal);

/** @param {string} id @param {AbortSignal} signal */
export const acceptInvitation = (id, signal) => sitDown(`/v1/invitations/${id}/accept`, {}, signal);

/**
 * @param {Api.Offer} body @param {string} key @param {AbortSignal} signal @param {() => void} onDelay
 * @returns {Promise<Api.Invitation>}
 */
export async function invite(body, key, signal, onDelay) {
  await bePlayer();
  return insist(() => request("POST", "/v1/invitations", { body, key }), signal, onDelay);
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
