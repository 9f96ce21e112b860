/** What a player can do at the table besides throwing and scoring. */

import { knownRules } from "../api/catalogue.js";
import { acceptChallenge, rematch } from "../api/start.js";
import { go } from "../navigation.js";
import { confirmed } from "../parts/confirm.js";
import { h } from "../parts/dom.js";
import { actionButton } from "../parts/notices.js";
import { activeGames, onMine, waitsForMe } from "../state/mine.js";
import { t } from "../text/language.js";
import { nameOf, termsOf } from "../text/wording.js";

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
  const loss = game.private ? "give_up.private" : "give_up.loss";
  const words = {
    question: t("give_up.question"),
    detail: t(game.seats.length > 1 ? loss : "give_up.solo"),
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
    seat && offerLine(game, signal),
    seat &&
      !knownRules(game.rules)?.retired &&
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

/** A later challenge between the same players on the same terms, which waits for my answer.
 * @param {Api.Game} game */
function rematchOffered(game) {
  /** @param {Api.Game} one */
  const kindOf = (one) =>
    String([one.rules, termsOf(one), one.seats.map(({ player }) => player).sort()]);
  return activeGames().find(
    (one) =>
      one.status === "challenged" &&
      waitsForMe(one) &&
      one.created_at > game.created_at &&
      kindOf(one) === kindOf(game),
  );
}

/** @param {Api.Game} game @param {AbortSignal} signal */
function offerLine(game, signal) {
  const line = h("p", { class: "offer", role: "status" });
  function show() {
    const maker = rematchOffered(game)?.seats[0]?.player;
    const text = maker ? t("table.rematch_offered", { name: nameOf(maker) }) : "";
    if (line.textContent !== text) line.textContent = text;
  }
  onMine(show, signal);
  show();
  return line;
}

/** @param {Api.Game} game @param {AbortSignal} signal */
async function playAgain(game, signal) {
  const offer = rematchOffered(game);
  go(`/game/${(await (offer ? acceptChallenge(offer.id, signal) : rematch(game, signal))).id}`);
}
