/** What lies beside the dice: the latest moves or the dice check, and the ways out of the game. */

import { h } from "../parts/dom.js";
import { reportGameButton } from "../parts/report.js";
import { registerLink } from "../parts/ways-in.js";
import { me } from "../state/session.js";
import { t } from "../text/language.js";
import { narrate } from "../text/wording.js";
import { verdict } from "./verdict.js";

const MOVES_LISTED = 6;

/**
 * @param {Api.Game} game @param {Api.Event[]} shown @param {Api.Rules} rules its events so far
 * @param {HTMLElement | null} giveUp the button, for a player who still can
 */
export function aside(game, shown, rules, giveUp) {
  const over = shown.at(-1)?.type === "GameFinished";
  const playedAsGuest = me()?.guest && game.seats.some((seat) => seat.player === me()?.id);
  /** @param {string} href @param {string} text */
  const link = (href, text) => h("a", { class: "button quiet", href, "data-key": href }, text);
  return [
    over && playedAsGuest && offerToRegister(),
    over ? verdict(game.id, shown, rules) : latestMoves(game, shown),
    h(
      "div",
      { class: "actions" },
      link(`#/replay/${game.id}`, t("replay.title")),
      link(`#/rules/${game.rules}`, t("nav.rules")),
      giveUp,
      over && reportGameButton(game),
    ),
    giveUp && h("p", { class: "help keys" }, t("table.keys")),
  ];
}

function offerToRegister() {
  const link = registerLink();
  return link && h("p", { class: "panel" }, t("table.keep"), " ", link);
}

/** @param {Api.Game} game @param {Api.Event[]} shown */
function latestMoves(game, shown) {
  const moves = shown.filter((event) => event.type !== "DiceHeld").slice(-MOVES_LISTED);
  const lines = moves.reverse().map((event) => h("li", {}, narrate(event, shown, game)));
  return h("section", { class: "moves" }, h("h2", {}, t("table.moves")), h("ol", {}, lines));
}
