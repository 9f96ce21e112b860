/** The open reports, grouped by the player whom they are about. */

import { fill, h } from "../parts/dom.js";
import { actionButton, notify } from "../parts/notices.js";
import { moment, t } from "../text/language.js";
import { get, may, post } from "./admin.js";
import { actButton } from "./ask.js";
import { playerLink } from "./sheet.js";
import { say } from "./texts.js";

/** @typedef {Api.Schemas["Report"]} Report */

const PAGES_AT_ONCE = 10;

/** @param {import("../navigation.js").Visit} visit */
export async function reportsPage({ signal, redraw }) {
  const holder = h("div", { class: "stack" });
  /** @type {Map<string, {player: Api.Player, reports: Report[]}>} */
  const groups = new Map();
  /** @type {string | null} */
  let cursor = "";

  async function load() {
    for (let n = 0; n < PAGES_AT_ONCE && cursor !== null; n++) {
      const path = `reports?status=open&limit=100&cursor=${encodeURIComponent(cursor)}`;
      /** @type {Api.Page<Report>} */
      const page = await get(path, signal);
      for (const report of page.items) {
        const { player } = report;
        if (!groups.has(player.id)) groups.set(player.id, { player, reports: [] });
        groups.get(player.id)?.reports.push(report);
      }
      cursor = page.next;
    }
    const mostFirst = [...groups.values()].sort((a, b) => b.reports.length - a.reports.length);
    fill(
      holder,
      groups.size ? mostFirst.map(group) : h("p", { class: "empty" }, say("no_reports")),
      cursor !== null && actionButton(t("more"), load),
    );
  }

  /** @param {Report[]} reports @returns {import("./ask.js").Deed} */
  const closing = (reports) => async (reason) => {
    for (const { id } of reports) await post(`reports/${id}/close`, { reason });
    notify(say("done"));
    redraw();
  };

  /** @param {{player: Api.Player, reports: Report[]}} group */
  const group = ({ player, reports }) =>
    h(
      "section",
      {},
      h(
        "div",
        { class: "section-title" },
        h("h2", {}, playerLink(player), ` · ${reports.length}`),
        may("moderator") &&
          reports.length > 1 &&
          actButton("close_reports", closing(reports), signal),
      ),
      h("ul", { class: "rows" }, reports.map(row)),
    );

  /** @param {Report} report */
  function row(report) {
    const { kind, game, text, reporter, created_at } = report;
    return h(
      "li",
      { class: "row" },
      h(
        "div",
        { class: "what" },
        h("strong", {}, t(`report.kind.${kind}`)),
        text && h("p", { class: "as-typed", dir: "auto" }, text),
        h(
          "small",
          {},
          `${say("reported_by")} `,
          playerLink(reporter),
          ` · ${moment(created_at)}`,
          game && [" · ", h("a", { href: `#/game/${game}` }, say("reported_game"))],
        ),
      ),
      may("moderator") && h("div", {}, actButton("close_report", closing([report]), signal)),
    );
  }

  await load();
  return h("div", { class: "stack" }, h("h1", {}, say("reports")), holder);
}
