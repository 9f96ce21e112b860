/** What a player can do at the table besides throwing and scoring. */

import { activeGames, waitsForMe } from "../api/mine.js";
import { acceptChallenge, startGame } from "../api/start.js";
import { go } from "../navigation.js";
import { confirmed } from "../parts/confirm.js";
import { h } from "../parts/dom.js";
import { actionButton } from "../parts/notices.js";
import { t } from "../text/language.js";

/** @typedef {import("./hand.js").Hand} Hand */

/** Accept or decline. @param {Api.Seat} seat @param {Hand} hand */
export function answers(seat, hand) {
  return [
    !seat.accepted &&
      actionButton(t("table.accept"), () => hand.say("accept"), { class: "button gold" }),
    actionButton(t(seat.accepted ? "table.withdraw" : "table.decline"), () => hand.say("decline")),
  ];
}

/** @param {Api.Game} game @param {Hand} hand @param {AbortSignal} signal */
export function giveUpButton(game, hand, signal) {
  const words = {
    question: t("give_up.question"),
    detail: t(game.seats.length > 1 ? "give_up.loss" : "give_up.solo"),
    yes: t("table.give_up"),
  };
  const giveUp = async () => (await confirmed(words, signal)) && hand.say("forfeit");
  return actionButton(words.yes, giveUp, { class: "button quiet" });
}

/** @param {Api.Game} game @param {Api.Seat | undefined} seat @param {AbortSignal} signal */
export function afterGame(game, seat, signal) {
  const label = t(game.seats.length > 1 ? "table.rematch" : "table.play_again");
  const finished = game.status === "finished";
  return [
    seat &&
      actionButton(label, () => playAgain(game, seat, signal), {
        class: "button gold",
        "data-key": "again",
      }),
    finished &&
      h(
        "a",
        { class: "button", href: `#/review/${game.id}`, "data-key": "review" },
        t("review.title"),
      ),
  ];
}

/** @param {Api.Game} game @param {Api.Seat} seat @param {AbortSignal} signal */
async function playAgain(game, seat, signal) {
  /** @param {Api.Game} game */
  const terms = ({ rules, practice, turn_seconds, seats }) =>
    String([rules, practice, turn_seconds, seats.map(({ player }) => player).sort()]);
  // When both ask for a rematch they mean the same game.
  const offered = activeGames().find(
    (other) => other.status === "challenged" && waitsForMe(other) && terms(other) === terms(game),
  );
  const opponents = game.seats.map(({ player }) => player).filter((id) => id !== seat.player);
  const next = await (offered
    ? acceptChallenge(offered.id, signal)
    : startGame(game, opponents, signal));
  go(`/game/${next.id}`);
}
