import { meetRules } from "../api/catalogue.js";
import { meetEndings } from "../api/endings.js";
import { waitsForMe } from "../state/mine.js";
import { meetPlayers } from "../state/players.js";
import { me } from "../state/session.js";
import { list, moment, t } from "../text/language.js";
import { rulesName } from "../text/rules.js";
import {
  correctionOf,
  dotted,
  forfeitsOf,
  marksOf,
  namedScores,
  nameOf,
  openUntil,
  standing,
} from "../text/wording.js";
import { h } from "./dom.js";

/**
 * Games as list items, seen from one player's seat, or with none from an onlooker's.
 * @param {Api.Game[]} games @param {string} player @param {AbortSignal} signal
 */
export async function gameRows(games, player, signal) {
  await meetGames(games, signal);
  return games.map((game) => {
    const others = game.seats.filter((seat) => seat.player !== player);
    const names = list(others.map((seat) => nameOf(seat.player)));
    const title = names ? (player ? t("games.against", { names }) : names) : t("games.solo");
    const details = [
      rulesName(game.rules),
      marksOf(game),
      correctionOf(game),
      openUntil(game) || moment(game.created_at),
    ];
    return h(
      "li",
      {},
      h(
        "a",
        { class: "row", href: `#/game/${game.id}`, "data-key": game.id },
        h(
          "span",
          { class: "what" },
          h("strong", {}, title),
          h("small", {}, dotted(...details)),
          others.length > 0 && scoreLine(game),
        ),
        standingTag(game),
        !others.length && h("span", { class: "figure" }, game.seats[0]?.total),
      ),
    );
  });
}

/** Learns what the lines below need. @param {Api.Game[]} games @param {AbortSignal} [signal] */
export const meetGames = (games, signal) =>
  Promise.all([meetPlayers(games, signal), meetEndings(games, signal), meetRules(games, signal)]);

/** @param {Api.Game} game */
export const standingTag = (game) =>
  h("span", { class: waitsForMe(game) ? "tag urgent" : "tag" }, standing(game, me()?.id));

/** @param {Api.Game} game */
export const scoreLine = (game) =>
  ["playing", "finished"].includes(game.status) &&
  h("small", {}, dotted(namedScores(game), forfeitsOf(game)));
