/** The tournaments that can be joined, those in play, and the past ones. */

import { h } from "../parts/dom.js";
import { pagedList } from "../parts/paged.js";
import { moment, t } from "../text/language.js";
import { termsLine } from "../tournament/parts.js";

const STATUSES = /** @type {const} */ (["open", "playing", "finished"]);

/** @param {import("../navigation.js").Visit} visit */
export async function tournamentsPage({ signal }) {
  /** @param {(typeof STATUSES)[number]} status */
  async function section(status) {
    const rows = (/** @type {Api.TournamentSummary[]} */ some) => some.map(row);
    const list = await pagedList(
      `/v1/tournaments?status=${status}&limit=10`,
      rows,
      t("cup.none"),
      signal,
    );
    return h("section", {}, h("h2", {}, t(`cups.${status}`)), list);
  }
  return h(
    "div",
    { class: "stack medium" },
    h(
      "div",
      { class: "section-title" },
      h("h1", {}, t("cups.title")),
      h("a", { class: "button primary", href: "#/organise" }, t("organise.title")),
    ),
    await Promise.all(STATUSES.map(section)),
  );
}

/** @param {Api.TournamentSummary} tournament */
function row(tournament) {
  const { id, name, status, starts_at } = tournament;
  return h(
    "li",
    {},
    h(
      "a",
      { class: "row", href: `#/tournament/${id}` },
      h(
        "span",
        { class: "what" },
        h("strong", {}, name),
        h("small", {}, termsLine(tournament)),
        status === "open" &&
          starts_at &&
          h("small", {}, t("cup.starts_at", { time: moment(starts_at) })),
      ),
    ),
  );
}
