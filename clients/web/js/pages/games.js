/** My games: those that wait for me first. */

import { all, api } from "../api/client.js";
import { fill, h } from "../parts/dom.js";
import { gameRows } from "../parts/game-rows.js";
import { inTurn } from "../parts/in-turn.js";
import { complain } from "../parts/notices.js";
import { openLinks } from "../parts/open-links.js";
import { pagedList } from "../parts/paged.js";
import { activeGames, isOpen, justEnded, onMine, waitsForMe } from "../state/mine.js";
import { t } from "../text/language.js";

/** @param {import("../navigation.js").Visit} visit @param {Api.Player} player */
export async function gamesPage({ signal }, player) {
  const active = h("div");
  const ended = h("div");
  const rows = (/** @type {Api.Game[]} */ games) => gameRows(games, player.id, signal);

  // The server announces a game a moment before its lists show the change.
  const announced = new Map([...activeGames(), ...justEnded()].map((game) => [game.id, game]));
  /** @param {Api.Game[]} listed */
  function withAnnounced(listed) {
    // At one version the listed game wins, since a void may have come after the announcement.
    const byVersion = [...announced.values(), ...listed].sort((a, b) => a.version - b.version);
    const latest = new Map(byVersion.map((game) => [game.id, game]));
    return [...latest.values()].sort((a, b) => b.created_at.localeCompare(a.created_at));
  }

  const showActive = inTurn(async () => {
    const games = withAnnounced(await all(api(signal).myGames())).filter(isOpen);
    const ordered = [...games.filter(waitsForMe), ...games.filter((game) => !waitsForMe(game))];
    const list = h("ul", { class: "rows" }, await rows(ordered));
    fill(active, games.length ? list : h("p", { class: "empty" }, t("games.none_active")));
  });
  const showEnded = inTurn(async () => {
    const shown = new Set();
    /** @param {Api.Game[]} listed */
    function page(listed) {
      const games = withAnnounced(listed).filter((game) => !isOpen(game) && !shown.has(game.id));
      for (const { id } of games) shown.add(id);
      return rows(games);
    }
    fill(ended, await pagedList("/v1/me/games?status=ended", page, t("games.none_ended"), signal));
  });

  onMine((change) => {
    if (change.type === "inbox") return;
    if (change.type === "snapshot") announced.clear();
    for (const game of change.type === "game" ? [change.game] : change.games)
      announced.set(game.id, game);
    const goesOn = change.type === "game" && isOpen(change.game);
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
