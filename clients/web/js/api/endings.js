/** Why a game ended early. The game itself does not say; its events do. */

import { ENDINGS, isDeparture } from "../../client/check.js";
import { api } from "./client.js";

/** @type {Map<string, Api.Event[]>} */
const known = new Map();

/** @param {Api.Game} game @param {string} player who has declined it */
export const declineBy = (game, player) =>
  player === game.seats[0]?.player ? "withdrawn" : "declined";

/** The endings and departures of a game that has been through `meetEndings`. @param {string} game */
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
      events.filter((event) => ENDINGS.includes(event.type) || isDeparture(event)),
    );
  }
  await Promise.all(games.filter((game) => endedEarly(game) && !known.has(game.id)).map(meet));
}
