/** One game: its audit, its timeline, and its luck and mistakes. */

import { replayPage } from "../pages/replay.js";
import { reviewPage } from "../pages/review.js";
import { h } from "../parts/dom.js";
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
    game.status !== "damaged" && replayPage(visit),
    isFinished && reviewPage(visit),
  ]);
  for (const part of parts) if (part) demote(part);

  const kind = game.voided ? "unvoid" : "void";
  /** @param {string} reason */
  const change = (reason) => post(`games/${game.id}/${kind}`, { reason });
  const names = game.seats.map(({ player }) => player.name).join(", ");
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
      isFinished && may("moderator") && actButton(kind, `${names} · ${game.id}`, change, visit),
    ),
    h(
      "section",
      { class: "panel" },
      h("h2", {}, say("audit")),
      findings.map((text) => h("p", { class: "fault" }, text)),
      !findings.length && h("p", { class: "passed" }, say("audit_clean")),
    ),
    parts,
  );
}

/** Makes a page of the site a part of this one. @param {HTMLElement} page */
function demote(page) {
  const heading = page.querySelector("h1");
  heading?.replaceWith(h("h2", {}, heading.textContent));
  for (const link of page.querySelectorAll("a[href^='#/game/'], a[href^='#/review/']"))
    link.remove();
}
