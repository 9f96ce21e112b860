/** Why a game ended early. The game itself does not say; its events do. */

import { api } from "./client.js";

/** @type {Map<string, Api.Event[]>} */
const known = new Map();

/** The API calls every such ending a decline.
 * @param {Api.Game} game @param {{player: string, at: string}} decline */
export function endingOf(game, { player, at }) {
  if (player !== game.seats[0]?.player) return "declined";
  return game.expires_at && Date.parse(at) >= Date.parse(game.expires_at) ? "expired" : "withdrawn";
}

/** The declines and forfeits of a game that has been through `meetEndings`. @param {string} game */
export const knownEndings = (game) => known.get(game) ?? [];

/** @param {Api.Game[]} games @param {AbortSignal} [signal] */
export async function meetEndings(games, signal) {
  /** @param {Api.Game} game */
  const endedEarly = ({ status, seats }) =>
    status === "declined" || (status === "finished" && seats.some((seat) => seat.forfeited));
  /** @param {Api.Game} game */
  async function meet({ id }) {
    const events = await api(signal).events(id);
    known.set(
      id,
      events.filter(({ type }) => type === "ChallengeDeclined" || type === "PlayerForfeited"),
    );
  }
  await Promise.all(games.filter((game) => endedEarly(game) && !known.has(game.id)).map(meet));
}
