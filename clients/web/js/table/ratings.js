/** What a finished duel did to its players' ratings. */

import { read, serverNow } from "../api/client.js";
import { fill, h } from "../parts/dom.js";
import { complain } from "../parts/notices.js";
import { playerWith } from "../state/players.js";
import { number, signed, t } from "../text/language.js";
import { nameOf } from "../text/wording.js";

/** Ratings follow a game's end a moment later. */
const AWAITED_MS = 60_000;
const POLL_MS = 500;

/** @param {Api.Game} game @param {Api.Event[]} events all of them @param {AbortSignal} signal */
export function ratingChanges({ id, rules, seats, practice, voided, unrated }, events, signal) {
  const people = seats.filter(({ player }) => !playerWith(player).bot);
  const threw = events.some(({ type }) => type === "DiceRolled");
  if (seats.length !== 2 || people.length !== 2 || practice || voided || unrated) return null;
  if (!threw) return h("p", {}, t("rating.no_throw"));
  const endedAt = Date.parse(events.at(-1)?.at ?? "");

  /** @param {Api.Seat} seat */
  async function line({ player }) {
    for (let pause = POLL_MS; ; pause *= 1.5) {
      /** @type {Api.Page<Api.RatingChange>} */
      const { items } = await read(`/v1/players/${player}/ratings/${rules}?limit=100`, signal);
      const change = items.find(({ game, kind }) => game === id && kind === "played");
      if (change) {
        const [rating, by] = [number(change.after), signed(change.after - change.before)];
        return h("p", {}, t("rating.change", { name: nameOf(player), rating, by }));
      }
      if (serverNow() - endedAt > AWAITED_MS) return null;
      await new Promise((resume) => setTimeout(resume, pause));
    }
  }

  const holder = h("div", { role: "status" });
  Promise.all(seats.map(line)).then((lines) => fill(holder, lines), complain);
  return holder;
}
