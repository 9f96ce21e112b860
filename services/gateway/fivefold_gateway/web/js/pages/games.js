/** My games: those that wait for me first. */

import { readAll } from "../api/http.js";
import { onMine, waitsForMe } from "../api/mine.js";
import { fill, h } from "../parts/dom.js";
import { gameRows } from "../parts/game-rows.js";
import { complain } from "../parts/notices.js";
import { openLinks } from "../parts/open-links.js";
import { pagedList } from "../parts/paged.js";
import { t } from "../text/language.js";

/** @param {import("../navigation.js").Visit} visit @param {Api.Player} player */
export async function gamesPage({ signal }, player) {
  const active = h("div");
  const ended = h("div");
  const rows = (/** @type {Api.Game[]} */ games) => gameRows(games, player.id, signal);

  async function showActive() {
    /** @type {Api.Game[]} */
    const games = await readAll("/v1/me/games?status=active&limit=100", signal);
    const ordered = [...games.filter(waitsForMe), ...games.filter((game) => !waitsForMe(game))];
    const list = h("ul", { class: "rows" }, await rows(ordered));
    fill(active, games.length ? list : h("p", { class: "empty" }, t("games.none_active")));
  }
  async function showEnded() {
    fill(ended, await pagedList("/v1/me/games?status=ended", rows, t("games.none_ended"), signal));
  }

  // One after another, so that an older answer never replaces a newer one.
  /** @type {Promise<unknown>} */
  let drawing = Promise.all([showActive(), showEnded()]);
  onMine((change) => {
    if (change.type === "inbox") return;
    const goesOn = change.type === "game" && ["playing", "challenged"].includes(change.game.status);
    drawing = drawing
      .then(() => Promise.all([showActive(), goesOn || showEnded()]))
      .catch(complain);
  }, signal);
  const [links] = await Promise.all([openLinks(signal), drawing]);

  return h(
    "div",
    { class: "stack medium" },
    h(
      "div",
      { class: "section-title" },
      h("h1", {}, t("nav.games")),
      h("a", { class: "button primary", href: "#/play" }, t("play.title")),
    ),
    h("section", {}, h("h2", {}, t("games.active")), active),
    links,
    h("section", {}, h("h2", {}, t("games.ended")), ended),
  );
}
