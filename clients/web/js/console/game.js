/** One game: its audit, its timeline, and its luck and mistakes. */

import { Fault } from "../api/client.js";
import { replayPage } from "../pages/replay.js";
import { reviewPage } from "../pages/review.js";
import { h } from "../parts/dom.js";
import { dropdown } from "../parts/form.js";
import { notePlayer } from "../state/players.js";
import { get, may, post } from "./admin.js";
import { actButton } from "./ask.js";
import { endingOf } from "./find.js";
import { say } from "./texts.js";

/** @param {import("../navigation.js").Visit} visit */
export async function gamePage(visit) {
  const { id, signal } = visit;
  /** @type {Api.Schemas["GameAudit"]} */
  const { game, findings } = await get(`games/${id}`, signal);
  // First, so that the site's parts show banned players under their real names.
  for (const { player } of game.seats) notePlayer(player);
  const isFinished = game.status === "finished";
  const parts = await Promise.all([
    game.status !== "damaged" && !game.imported && replayPage(visit),
    isFinished && !game.imported && reviewPage(visit),
  ]);
  for (const part of parts) if (part) demote(part);

  return h(
    "div",
    { class: "stack" },
    h(
      "div",
      { class: "section-title" },
      h(
        "div",
        { class: "heading" },
        h("h1", {}, say("game", { id: game.id })),
        h("p", {}, endingOf(game)),
      ),
      isFinished && may("moderator") && h("div", { class: "actions" }, actions(game, visit)),
    ),
    h(
      "section",
      { class: "panel" },
      h("h2", {}, say("audit")),
      findings.map((text) => h("p", { class: "fault" }, text)),
      game.imported
        ? game.seats.map(({ player, total }) =>
            h("p", {}, say("imported", { name: player.name, score: total })),
          )
        : !findings.length && h("p", { class: "passed" }, say("audit_clean")),
    ),
    parts,
  );
}

/** @param {Api.Schemas["GameSummary"]} game @param {import("../navigation.js").Visit} visit */
function actions({ id, voided, seats }, visit) {
  /** @param {"void" | "unvoid"} verb @param {string} reason @param {string} [player] */
  const change = (verb, reason, player) => post(`games/${id}/${verb}`, { reason, player });
  const target = `${seats.map(({ player }) => player.name).join(", ")} · ${id}`;
  /** @param {"disqualify" | "requalify"} kind @param {"void" | "unvoid"} verb */
  function forOneSeat(kind, verb) {
    const among = seats.filter(({ disqualified }) => Boolean(disqualified) === (verb === "unvoid"));
    let chosen = "";
    function fields() {
      chosen = "";
      /** @type {[string, string][]} */
      const options = among.map(({ player }) => [player.id, `${player.name} (${player.id})`]);
      /** @param {string} player */
      const choose = (player) => {
        chosen = player;
      };
      return [dropdown("seat", say("player"), [["", say("choose")], ...options], chosen, choose)];
    }
    /** @param {string} reason */
    async function deed(reason) {
      if (!chosen) throw new Fault(say("choose"));
      await change(verb, reason, chosen);
    }
    return seats.length > 1 && among.length > 0 && actButton(kind, target, deed, visit, fields);
  }
  const verb = voided ? "unvoid" : "void";
  return [
    !voided && forOneSeat("disqualify", "void"),
    forOneSeat("requalify", "unvoid"),
    actButton(verb, target, (reason) => change(verb, reason), visit),
  ];
}

/** Makes a page of the site a part of this one. @param {HTMLElement} page */
function demote(page) {
  const heading = page.querySelector("h1");
  heading?.replaceWith(h("h2", {}, heading.textContent));
  for (const link of page.querySelectorAll("a[href^='#/game/'], a[href^='#/review/']"))
    link.remove();
}
