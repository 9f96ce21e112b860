/** What a player can do at the table besides throwing and scoring. */

import { rematch } from "../api/start.js";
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
  const giveUp = async () => (await confirmed(words, signal)) && hand.giveUp();
  return actionButton(words.yes, giveUp, { class: "button quiet" });
}

/** @param {Api.Game} game @param {Api.Seat | undefined} seat @param {AbortSignal} signal */
export function afterGame(game, seat, signal) {
  const label = t(game.seats.length > 1 ? "table.rematch" : "table.play_again");
  const finished = game.status === "finished";
  return [
    seat &&
      actionButton(label, () => playAgain(game, signal), {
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

/** @param {Api.Game} game @param {AbortSignal} signal */
async function playAgain(game, signal) {
  go(`/game/${(await rematch(game, signal)).id}`);
}
