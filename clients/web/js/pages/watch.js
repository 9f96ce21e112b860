/** Duels and tables that are in play, for anyone to watch. */

import { h } from "../parts/dom.js";
import { gameRows } from "../parts/game-rows.js";
import { actionButton } from "../parts/notices.js";
import { pagedList } from "../parts/paged.js";
import { t } from "../text/language.js";

/** @param {import("../navigation.js").Visit} visit */
export async function watchPage({ signal, redraw }) {
  const rows = (/** @type {Api.Game[]} */ games) => gameRows(games, "", signal);
  return h(
    "div",
    { class: "stack medium" },
    h(
      "div",
      { class: "section-title" },
      h("h1", {}, t("watch.title")),
      actionButton(t("watch.again"), redraw),
    ),
    await pagedList("/v1/games?limit=20", rows, t("games.none_active"), signal),
  );
}
