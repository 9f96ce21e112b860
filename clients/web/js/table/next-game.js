/** At a tournament's table: the way back, and on to the player's next game. */

import { api } from "../api/client.js";
import { go } from "../navigation.js";
import { h } from "../parts/dom.js";
import { complain } from "../parts/notices.js";
import { t } from "../text/language.js";
import { followTournament, myGame } from "../tournament/following.js";
import { stateLine } from "../tournament/parts.js";

/** Long enough to see the result, and short beside a turn's clock. */
const PAUSE_MS = 3000;

/** @param {string} id the tournament's @param {string} game one that has ended @param {AbortSignal} signal */
export function nextGame(id, game, signal) {
  const state = h("p", { role: "status" });
  let leaving = 0;
  /** @param {Api.Tournament} tournament */
  function show(tournament) {
    const next = myGame(tournament);
    const goesOn = next && next !== game;
    state.textContent = goesOn
      ? t("cup.next_game")
      : `${tournament.name}: ${stateLine(tournament)}`;
    if (goesOn) leaving ||= setTimeout(() => go(`/game/${next}`, { replace: true }), PAUSE_MS);
  }
  signal.addEventListener("abort", () => clearTimeout(leaving));
  /** @param {Api.Tournament} first */
  function follow(first) {
    show(first);
    followTournament(first, show, signal);
  }
  api(signal).tournament(id).then(follow).catch(complain);
  return state;
}

/** @param {string} id */
export const wayBack = (id) =>
  h("a", { class: "button gold", href: `#/tournament/${id}`, "data-key": "back" }, t("cup.back"));
