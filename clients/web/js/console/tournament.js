/** One tournament. The site's own page would ask an operator to sign in as a member. */

import { meetRules } from "../api/catalogue.js";
import { api } from "../api/client.js";
import { h } from "../parts/dom.js";
import { t } from "../text/language.js";
import { cupName, roundPanel, standingsTable, stateLine, termsLine } from "../tournament/parts.js";

/** @param {import("../navigation.js").Visit} visit */
export async function tournamentPage({ id, signal }) {
  const tournament = await api(signal).tournament(id);
  await meetRules([tournament], signal);
  const rounds = tournament.rounds.map((_, index) => roundPanel(tournament, index, (all) => all));
  const page = h(
    "div",
    { class: "stack tournament" },
    h("h1", {}, cupName(tournament)),
    h("p", {}, `${stateLine(tournament)} · ${termsLine(tournament)}`),
    h("h2", {}, t("cup.standings")),
    h("div", { class: "panel" }, standingsTable(tournament, tournament.standings.length)),
    h("div", { class: "rounds" }, rounds),
  );
  // Players and games open in the console too.
  for (const link of page.querySelectorAll("a")) link.href = link.hash;
  return page;
}
