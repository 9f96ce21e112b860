/** What a finished duel did to its players' ratings, or why it did nothing. */

import { read, serverNow } from "../api/client.js";
import { fill, h } from "../parts/dom.js";
import { complain } from "../parts/notices.js";
import { playerWith } from "../state/players.js";
import { number, signed, t } from "../text/language.js";
import { nameOf } from "../text/wording.js";

/** Ratings follow a game's end a moment later. */
const AWAITED_MS = 60_000;
const POLL_MS = 500;

/** @param {Api.Game} game @param {Api.Event[]} events */
function whyUnrated({ seats, origin, voided, unrated, friendly }, events) {
  const threw = events.flatMap((event) => (event.type === "DiceRolled" ? [event.player] : []));
  const missed = seats.some(({ player, forfeited }) => forfeited && !threw.includes(player));
  if (voided || seats.some(({ disqualified }) => disqualified)) return null;
  if (unrated) return t("terms.unrated");
  if (friendly) return t("rating.friendly");
  if (!threw.length) return t("rating.no_throw");
  return t(origin === "tournament" && missed ? "rating.no_show" : "rating.guest");
}

/** @param {Api.Game} game @param {Api.Event[]} events all of them @param {AbortSignal} signal */
export function ratingChanges(game, events, signal) {
  const { id, rules, seats, practice, voided, unrated } = game;
  if (game.private) return null;
  const people = seats.filter(({ player }) => !playerWith(player).bot);
  if (seats.length !== 2 || people.length !== 2 || practice || voided || unrated) return null;
  const endedAt = Date.parse(events.at(-1)?.at ?? "");

  /** @param {Api.Seat} seat */
  async function line({ player }) {
    for (let pause = POLL_MS; ; pause *= 1.5) {
      /** @type {Api.Page<Api.RatingChange>} */
      const { items } = await read(`/v1/players/${player}/ratings/${rules}?limit=100`, signal);
      const changes = items.filter((one) => one.game === id);
      if (changes[0]?.kind === "undone") return null;
      const change = changes.find(({ kind }) => kind === "played");
      if (change) {
        const [rating, by] = [number(change.after), signed(change.after - change.before)];
        return h("p", {}, t("rating.change", { name: nameOf(player), rating, by }));
      }
      if (serverNow() - endedAt > AWAITED_MS) return null;
      await new Promise((resume) => setTimeout(resume, pause));
    }
  }

  async function lines() {
    // Its events do not tell of a ban that has unrated it.
    /** @type {Api.Game} */
    const ended = await read(`/v1/games/${id}`, signal);
    return ended.rated ? Promise.all(seats.map(line)) : [h("p", {}, whyUnrated(ended, events))];
  }

  const holder = h("div", { role: "status" });
  lines().then((found) => fill(holder, found), complain);
  return holder;
}
