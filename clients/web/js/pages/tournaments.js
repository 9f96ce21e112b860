/** The tournaments that can be joined, those in play, and the past ones. */

import { meetRules } from "../api/catalogue.js";
import { read } from "../api/client.js";
import { fill, h } from "../parts/dom.js";
import { inTurn } from "../parts/in-turn.js";
import { pagedList } from "../parts/paged.js";
import { moment, t } from "../text/language.js";
import { cupName, resultLine, termsLine } from "../tournament/parts.js";

const STATUSES = /** @type {const} */ (["open", "playing", "finished"]);
/** No stream tells of the list, which also follows a moment behind a new tournament. */
const POLL_MS = 3000;

/** @param {import("../navigation.js").Visit} visit */
export async function tournamentsPage({ signal }) {
  /** @param {(typeof STATUSES)[number]} status */
  async function section(status) {
    const path = `/v1/tournaments?status=${status}&limit=10`;
    const holder = h("div");
    let drawn = "";
    /** @param {Api.TournamentSummary[]} some */
    async function rows(some) {
      drawn ||= JSON.stringify(some);
      await meetRules(some, signal);
      return some.map(row);
    }
    async function draw() {
      drawn = "";
      fill(holder, await pagedList(path, rows, t("cup.none"), signal));
    }
    const drawIfChanged = inTurn(async () => {
      /** @type {Api.Page<Api.TournamentSummary>} */
      const { items } = await read(path, signal);
      if (JSON.stringify(items) !== drawn) await draw();
    });
    await draw();
    // A look that fails is made up for by the next.
    const poll = setInterval(() => document.hidden || drawIfChanged().catch(() => {}), POLL_MS);
    signal.addEventListener("abort", () => clearInterval(poll));
    return h("section", {}, h("h2", {}, t(`cups.${status}`)), holder);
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
  const { id, status, starts_at } = tournament;
  return h(
    "li",
    {},
    h(
      "a",
      { class: "row", href: `#/tournament/${id}` },
      h(
        "span",
        { class: "what" },
        h("strong", {}, cupName(tournament)),
        status === "finished" && h("span", {}, resultLine(tournament)),
        h("small", {}, termsLine(tournament)),
        status === "open" &&
          starts_at &&
          h("small", {}, t("cup.starts_at", { time: moment(starts_at) })),
      ),
    ),
  );
}
