/** My games: those that wait for me first. */

import { all, api } from "../api/client.js";
import { fill, h } from "../parts/dom.js";
import { gameRows } from "../parts/game-rows.js";
import { inTurn } from "../parts/in-turn.js";
import { complain } from "../parts/notices.js";
import { openLinks } from "../parts/open-links.js";
import { pagedList } from "../parts/paged.js";
import { onMine, waitsForMe } from "../state/mine.js";
import { t } from "../text/language.js";

/** @param {import("../navigation.js").Visit} visit @param {Api.Player} player */
export async function gamesPage({ signal }, player) {
  const active = h("div");
  const ended = h("div");
  const rows = (/** @type {Api.Game[]} */ games) => gameRows(games, player.id, signal);

  const showActive = inTurn(async () => {
    const games = await all(api(signal).myGames());
    const ordered = [...games.filter(waitsForMe), ...games.filter((game) => !waitsForMe(game))];
    const list = h("ul", { class: "rows" }, await rows(ordered));
    fill(active, games.length ? list : h("p", { class: "empty" }, t("games.none_active")));
  });
  const showEnded = inTurn(async () => {
    fill(ended, await pagedList("/v1/me/games?status=ended", rows, t("games.none_ended"), signal));
  });

  onMine((change) => {
    if (change.type === "inbox") return;
    const goesOn = change.type === "game" && ["playing", "challenged"].includes(change.game.status);
    Promise.all([showActive(), goesOn || showEnded()]).catch(complain);
  }, signal);
  const [links] = await Promise.all([openLinks(signal), showActive(), showEnded()]);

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
