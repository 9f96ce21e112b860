import { meetPlayers } from "../api/catalogue.js";
import { meetEndings } from "../api/endings.js";
import { waitsForMe } from "../api/mine.js";
import { me } from "../api/session.js";
import { list, moment, t } from "../text/language.js";
import { nameOf, openUntil, rulesName, standing } from "../text/wording.js";
import { h } from "./dom.js";

/**
 * Games as list items, seen from one player's seat.
 * @param {Api.Game[]} games @param {string} player @param {AbortSignal} signal
 */
export async function gameRows(games, player, signal) {
  await Promise.all([meetPlayers(games, signal), meetEndings(games, signal)]);
  return games.map((game) => {
    const others = game.seats.filter((seat) => seat.player !== player);
    const seats = [...game.seats.filter((seat) => seat.player === player), ...others];
    const names = list(others.map((seat) => nameOf(seat.player)));
    const details = [
      rulesName(game.rules),
      game.practice && t("terms.practice"),
      openUntil(game) || moment(game.created_at),
    ];
    const begun = game.status === "playing" || game.status === "finished";
    return h(
      "li",
      {},
      h(
        "a",
        { class: "row", href: `#/game/${game.id}`, "data-key": game.id },
        h(
          "span",
          { class: "what" },
          h("strong", {}, names ? t("games.against", { names }) : t("games.solo")),
          h("small", {}, details.filter(Boolean).join(" · ")),
        ),
        h("span", { class: waitsForMe(game) ? "tag urgent" : "tag" }, standing(game, me()?.id)),
        begun && h("span", { class: "figure" }, seats.map((seat) => seat.total).join(" : ")),
      ),
    );
  });
}
