/** The winners of closed months, and what has changed since each close. */

import { CARDS, setsInUse } from "../api/boards.js";
import { ruleSets } from "../api/catalogue.js";
import { h } from "../parts/dom.js";
import { pagedList } from "../parts/paged.js";
import { day, t } from "../text/language.js";
import { rulesName } from "../text/rules.js";
import { periodName, playerName } from "../text/wording.js";

/** @param {import("../navigation.js").Visit} visit */
export async function championsPage({ signal }) {
  /** @param {string} id */
  async function column(id) {
    /** @param {Api.ClosedMonth[]} months */
    const rows = (months) => months.map((month) => monthRow(id, month));
    const list = await pagedList(`/v1/champions/${id}?limit=12`, rows, t("champions.none"), signal);
    return h("section", {}, h("h2", {}, rulesName(id)), list);
  }
  const sets = await setsInUse(await ruleSets(signal), { kind: CARDS, period: "all-time" }, signal);
  const columns = await Promise.all(sets.map(column));
  return h(
    "div",
    { class: "stack" },
    h("h1", {}, t("champions.title")),
    h("div", { class: "columns" }, columns),
  );
}

/** @param {string} rules @param {Api.ClosedMonth} month */
function monthRow(rules, { period, champion, rows: [first], amendments, reopened_at }) {
  const hasChanged =
    first && (first.game !== champion?.game || first.player.id !== champion.player.id);
  const lines = amendments.map(({ at, type, player, bystander, imported }) => {
    const unnamed = type === "void" ? "void_whole" : "unvoid_whole";
    const kind = imported ? "import" : type;
    return h(
      "li",
      {},
      `${day(at)}: ${t(`amendment.${bystander ? unnamed : kind}`, { name: playerName(player) })}`,
    );
  });
  if (reopened_at) lines.unshift(h("li", {}, `${day(reopened_at)}: ${t("champions.reopened")}`));
  return h(
    "li",
    { class: "row" },
    h(
      "a",
      { class: "what", href: `#/boards?rules=${rules}&period=${period}` },
      h("small", {}, periodName(period)),
      h("strong", {}, champion ? playerName(champion.player) : t("champions.nobody")),
    ),
    champion && h("span", { class: "figure" }, champion.score),
    (hasChanged || lines.length > 0) &&
      h(
        "details",
        { class: "amendments", open: Boolean(hasChanged) },
        h("summary", {}, t("champions.amended")),
        hasChanged &&
          h("p", {}, t("champions.was", { name: playerName(first.player), score: first.score })),
        h("ul", {}, lines),
      ),
  );
}
