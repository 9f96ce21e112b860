/** Players' reports: the queue, the closed ones, and those about one player. */

import { fill, h } from "../parts/dom.js";
import { actionButton } from "../parts/notices.js";
import { moment, t } from "../text/language.js";
import { get, may, post } from "./admin.js";
import { actButton } from "./ask.js";
import { playerLink } from "./sheet.js";
import { say } from "./texts.js";

/** @typedef {Api.Schemas["Report"]} Report */
/** @typedef {import("../navigation.js").Visit} Visit */

const PAGES_AT_ONCE = 10;
const STATUSES = /** @type {const} */ (["open", "closed"]);

/** @param {Visit} visit */
export async function reportsPage(visit) {
  const status = visit.query.get("status") === "closed" ? "closed" : "open";
  const tabs = STATUSES.map((one) =>
    h(
      "a",
      { href: `#/reports?status=${one}`, "aria-current": one === status && "page" },
      say(`reports_${one}`),
    ),
  );
  /** @param {Report[]} reports */
  function draw(reports) {
    if (!reports.length)
      return h("p", { class: "empty" }, say(status === "open" ? "no_reports" : "empty"));
    const players = new Set(reports.map(({ player }) => player.id));
    const groups = [...players].map((id) => reports.filter(({ player }) => player.id === id));
    // The queue has the most reported first, and the closed ones the latest.
    if (status === "open") groups.sort((a, b) => b.length - a.length);
    return groups.map((about) => group(about, visit));
  }
  return h(
    "div",
    { class: "stack" },
    h("h1", {}, say("reports")),
    h("nav", { class: "tabs", "aria-label": say("status") }, tabs),
    await reportList(`status=${status}`, draw, visit.signal),
  );
}

/** The open ones, and then the closed. @param {string} player @param {Visit} visit */
export async function reportsAbout(player, visit) {
  /** @param {Report[]} reports */
  const draw = (reports) => reports.length > 0 && rows(reports, visit);
  const lists = await Promise.all(
    STATUSES.map((status) => reportList(`status=${status}&player=${player}`, draw, visit.signal)),
  );
  const filled = lists.filter((list) => list.children.length);
  return h(
    "section",
    { class: "flow" },
    h("h2", {}, say("reports_about")),
    filled.length ? filled : h("p", {}, say("empty")),
  );
}

/**
 * @param {string} query
 * @param {(all: Report[]) => HTMLElement | HTMLElement[] | false} draw @param {AbortSignal} signal
 */
async function reportList(query, draw, signal) {
  const holder = h("div", { class: "stack" });
  /** @type {Report[]} */
  const reports = [];
  /** @type {string | null} */
  let cursor = "";
  async function load() {
    for (let n = 0; n < PAGES_AT_ONCE && cursor !== null; n++) {
      /** @type {Api.Page<Report>} */
      const page = await get(
        `reports?${query}&limit=100&cursor=${encodeURIComponent(cursor)}`,
        signal,
      );
      reports.push(...page.items);
      cursor = page.next;
    }
    fill(holder, draw(reports), cursor !== null && actionButton(t("more"), load));
  }
  await load();
  return holder;
}

/** @param {Report[]} reports all about one player, and of one status @param {Visit} visit */
function group(reports, visit) {
  const [first] = reports;
  return h(
    "section",
    {},
    h(
      "div",
      { class: "section-title" },
      h("h2", {}, first && playerLink(first.player), ` · ${reports.length}`),
      reports.length > 1 && closeButton("close_reports", reports, visit),
    ),
    rows(reports, visit),
  );
}

/** @param {Report[]} reports @param {Visit} visit */
function rows(reports, visit) {
  /** @param {Report} report */
  function row(report) {
    const { kind, game, text, reporter, created_at, closed_at } = report;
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
          closed_at && ` · ${say("closed_at", { time: moment(closed_at) })}`,
          game && [" · ", h("a", { href: `#/game/${game}` }, say("reported_game"))],
        ),
      ),
      h("div", {}, closeButton("close_report", [report], visit)),
    );
  }
  return h("ul", { class: "rows" }, reports.map(row));
}

/** @param {"close_report" | "close_reports"} kind @param {Report[]} reports @param {Visit} visit */
function closeButton(kind, reports, visit) {
  /** @param {string} reason */
  async function close(reason) {
    for (const { id } of reports) await post(`reports/${id}/close`, { reason });
  }
  const [first] = reports;
  return (
    may("moderator") && first?.status === "open" && actButton(kind, first.player.name, close, visit)
  );
}
