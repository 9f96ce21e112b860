/** Tells, before an action, how many games it will touch. */

import { h } from "../parts/dom.js";
import { explain } from "../text/wording.js";
import { get } from "./admin.js";
import { say } from "./texts.js";

/**
 * Gives a line for a dialog, and the function that counts again.
 * @param {() => Record<string, string>[]} searches the filters of each search to add up
 * @param {(game: Api.Schemas["GameSummary"]) => boolean} isTouched
 */
export function gameCount(searches, isTouched = () => true) {
  const line = h("p", { role: "status" });
  let latest = 0;
  async function recount() {
    const mine = ++latest;
    line.textContent = say("counting");
    try {
      let count = 0;
      for (const filters of searches()) {
        const query = new URLSearchParams(Object.entries(filters).filter(([, value]) => value));
        for (let cursor = /** @type {string | null} */ (""); cursor !== null; ) {
          /** @type {Api.Page<Api.Schemas["GameSummary"]>} */
          const page = await get(`games?${query}&limit=100&cursor=${encodeURIComponent(cursor)}`);
          if (mine !== latest || !line.isConnected) return;
          [count, cursor] = [count + page.items.filter(isTouched).length, page.next];
        }
      }
      line.textContent = say("games_touched", { count });
    } catch (error) {
      if (mine === latest) line.textContent = explain(error);
    }
  }
  recount();
  return { line, recount };
}

/** The open games that an erasure ends, or with `withPeople` a ban.
 * @param {string} player @param {boolean} withPeople */
export const openGames = (player, withPeople) =>
  gameCount(
    () => ["playing", "challenged"].map((status) => ({ player, status })),
    ({ seats }) =>
      !withPeople || seats.some((seat) => seat.player.id !== player && !seat.player.bot),
  ).line;
