/** Tournaments, the newest first, to cancel or rename. */

import { meetRules } from "../api/catalogue.js";
import { h } from "../parts/dom.js";
import { field } from "../parts/form.js";
import { pagedList } from "../parts/paged.js";
import { t } from "../text/language.js";
import { termsLine } from "../tournament/parts.js";
import { may, post } from "./admin.js";
import { actButton } from "./ask.js";
import { playerLink } from "./sheet.js";
import { say } from "./texts.js";

/** @param {import("../navigation.js").Visit} visit */
export async function tournamentsPage(visit) {
  /** @param {Api.TournamentSummary} tournament */
  function row(tournament) {
    const { id, name, status, organiser } = tournament;
    /** @param {string} verb @param {object} body */
    const act = (verb, body) => post(`tournaments/${id}/${verb}`, body);
    const nameField = () => [field("name", t("organise.name"), { id: "cup_name", value: name })];
    const state = status === "cancelled" ? t("cup.cancelled") : t(`cups.${status}`);
    return h(
      "li",
      { class: "row" },
      h(
        "span",
        { class: "what" },
        h("a", { href: `#/tournament/${id}` }, name),
        h("small", {}, `${state} · ${termsLine(tournament)} · `, playerLink(organiser)),
      ),
      may("moderator") && [
        actButton(
          "rename_cup",
          name,
          (reason, value) => act("rename", { reason, name: value("name") }),
          visit,
          nameField,
        ),
        ["open", "playing"].includes(status) &&
          actButton("cancel_cup", name, (reason) => act("cancel", { reason }), visit),
      ],
    );
  }
  /** @param {Api.TournamentSummary[]} some */
  async function rows(some) {
    await meetRules(some, visit.signal);
    return some.map(row);
  }
  const list = await pagedList("/v1/tournaments?limit=25", rows, say("empty"), visit.signal);
  return h("div", { class: "stack" }, h("h1", {}, say("tournaments")), list);
}
