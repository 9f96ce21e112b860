/** Any board in full, and the way to any player. */

import { ruleSets } from "../api/catalogue.js";
import { read, refusedWith } from "../api/http.js";
import { me } from "../api/session.js";
import { noteInAddress } from "../navigation.js";
import { boardTable, liveBoard } from "../parts/board.js";
import { fill, h } from "../parts/dom.js";
import { dropdown } from "../parts/form.js";
import { actionButton, complain, notify } from "../parts/notices.js";
import { playerSearch } from "../parts/player-search.js";
import { t } from "../text/language.js";
import { periodName, playerName, rulesName } from "../text/wording.js";

const ROWS = 25;

/** @param {import("../navigation.js").Visit} visit */
export async function boardsPage({ query, signal }) {
  const sets = (await ruleSets(signal)).map(({ id }) => id);
  const chosen = {
    rules: sets.find((id) => id === query.get("rules")) ?? sets[0] ?? "",
    period: query.get("period") ?? "current",
  };
  const filters = h("div", { class: "filters" });
  const holder = h("div", { class: "panel" });
  const footer = h("div", { class: "actions" });
  let showing = new AbortController();
  signal.addEventListener("abort", () => showing.abort());

  function restart() {
    showing.abort();
    showing = new AbortController();
    return showing.signal;
  }

  /** @param {Partial<typeof chosen>} change */
  async function choose(change) {
    Object.assign(chosen, change);
    const until = restart();
    /** @type {Api.Periods} */
    const { current, items } = await read(`/v1/rankings/${chosen.rules}`, until);
    const periods = ["current", ...items.filter((period) => period !== current)];
    if (!periods.includes(chosen.period)) chosen.period = "current";
    noteInAddress(chosen);
    fill(
      filters,
      dropdown(
        "rules",
        t("play.rules"),
        sets.map((id) => [id, rulesName(id)]),
        chosen.rules,
        (rules) => choose({ rules }).catch(complain),
      ),
      dropdown(
        "period",
        t("board.period"),
        periods.map((id) => [id, periodName(id)]),
        chosen.period,
        (period) => choose({ period }).catch(complain),
      ),
    );
    fill(
      holder,
      liveBoard(
        `${chosen.rules}/${chosen.period}`,
        { limit: ROWS, dates: true, onBoard: offerMore },
        until,
      ),
    );
  }

  /** Away from its top a board stands still, so that rows do not shift under the reader.
   * @param {string} place @param {Api.Row[]} above */
  async function browse(place, above) {
    /** @type {Api.Board} */
    const page = await read(
      `/v1/rankings/${chosen.rules}/${chosen.period}?limit=${ROWS}&${place}`,
      signal,
    );
    restart();
    const board = { ...page, items: [...above, ...page.items] };
    fill(holder, boardTable(board, { dates: true }));
    offerMore(board);
  }

  async function findMe() {
    try {
      await browse(`around=${me()?.id}`, []);
    } catch (error) {
      if (!refusedWith(error, "not_found")) throw error;
    }
    const row = holder.querySelector("[data-mine] a");
    if (row instanceof HTMLElement) row.focus();
    else notify(t("board.not_on_it"));
  }

  /** @param {Api.Board} board */
  function offerMore({ next, items, total }) {
    const hidesMe =
      me() && total > items.length && !items.some((row) => row.player.id === me()?.id);
    fill(
      footer,
      next && actionButton(t("more"), () => browse(`cursor=${encodeURIComponent(next)}`, items)),
      hidesMe && actionButton(t("board.find_me"), findMe),
      (items[0]?.rank ?? 1) > 1 && actionButton(t("board.top"), () => choose({})),
      h("span", { class: "help" }, t("board.players", { count: total })),
    );
  }

  await choose({});
  const profileLink = (/** @type {Api.Player} */ player) =>
    h("a", { class: "chip", href: `#/player/${player.id}` }, playerName(player));
  return h(
    "div",
    { class: "stack medium" },
    h(
      "div",
      { class: "section-title" },
      h("h1", {}, t("nav.boards")),
      h("a", { href: "/dashboard" }, t("dashboard.title")),
    ),
    h("section", { class: "flow" }, filters, holder, footer),
    playerSearch(profileLink, signal),
  );
}
