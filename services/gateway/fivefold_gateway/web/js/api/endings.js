/** Why a challenge was never played. The API calls every such ending a decline. */

import { read } from "./http.js";

/** @typedef {"declined" | "withdrawn" | "expired"} Ending */

/** @type {Map<string, Ending>} */
const known = new Map();

/** @param {Api.Game} game @param {{player: string, at: string}} decline */
export function endingOf(game, { player, at }) {
  if (player !== game.seats[0]?.player) return "declined";
  return game.expires_at && Date.parse(at) >= Date.parse(game.expires_at) ? "expired" : "withdrawn";
}

/** For a game that has been through `meetEndings` or `meetDeclines`. @param {string} game */
export const knownEnding = (game) => known.get(game);

/** A game does not say who declined it; its events do.
 * @param {Api.Game[]} games @param {AbortSignal} signal */
export async function meetEndings(games, signal) {
  /** @param {Api.Game} game */
  async function meet(game) {
    /** @type {{items: Api.Event[]}} */
    const { items } = await read(`/v1/games/${game.id}/events`, signal);
    const last = items.at(-1);
    if (last?.type === "ChallengeDeclined") known.set(game.id, endingOf(game, last));
  }
  await Promise.all(
    games.filter(({ id, status }) => status === "declined" && !known.has(id)).map(meet),
  );
}

/** An inbox item does not say who the challenger was; its game does.
 * @param {Api.InboxItem[]} items @param {AbortSignal} signal */
export async function meetDeclines(items, signal) {
  /** @param {Api.InboxItem} item */
  async function meet({ game, player, at }) {
    const decline = { player: player?.id ?? "", at };
    known.set(game, endingOf(await read(`/v1/games/${game}`, signal), decline));
  }
  await Promise.all(
    items.filter(({ kind, game }) => kind === "declined" && !known.has(game)).map(meet),
  );
}
