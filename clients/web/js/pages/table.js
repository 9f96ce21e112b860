/** The table: one game, played or watched. */

import { checkReceipt } from "../../client/receipt.js";
import { hasShortClock } from "../api/start.js";
import { keepCommitment, receiptFor } from "../fair/receipts.js";
import { entrance, here } from "../navigation.js";
import { confirmed } from "../parts/confirm.js";
import { fill, h } from "../parts/dom.js";
import { actionButton, complain, notify } from "../parts/notices.js";
import { isOpen } from "../state/mine.js";
import { onRenamed, playerWith } from "../state/players.js";
import { me } from "../state/session.js";
import { aside } from "../table/aside.js";
import { Clock } from "../table/clock.js";
import { cardIsFull } from "../table/evolve.js";
import { Hand } from "../table/hand.js";
import { Hint } from "../table/hint.js";
import { LiveGame, loadGame } from "../table/live-game.js";
import { nextGame, wayBack } from "../table/next-game.js";
import { afterGame, answers, giveUpButton } from "../table/offers.js";
import { ratingChanges } from "../table/ratings.js";
import { scorecard } from "../table/scorecard.js";
import { Tray } from "../table/tray.js";
import { Voice } from "../table/voice.js";
import { t } from "../text/language.js";
import { boxName, rulesName } from "../text/rules.js";
import {
  correctionOf,
  dotted,
  forfeitsOf,
  marksOf,
  nameOf,
  openUntil,
  standing,
  termsOf,
} from "../text/wording.js";

/** @param {import("../navigation.js").Visit} visit */
export async function tablePage({ id, signal }) {
  const live = new LiveGame(await loadGame(id, signal), signal);
  return new Table(live, signal).page;
}

/** A reminder's link may open in a browser that is not signed in. @param {Api.Game} game */
const signInHint = (game) =>
  isOpen(game) &&
  me()?.guest !== false &&
  h("p", {}, t("table.watching"), " ", h("a", { href: entrance("sign-in") }, t("table.sign_in")));

class Table {
  #live;
  #hand;
  #tray;
  #hint;
  #voice;
  #clock;
  #tournament;
  /** Whoever opens an old game has come to look at it, and is not taken to their next. */
  #wasOver;
  #signal;
  #headline = h("h2", { class: "headline", tabindex: -1 });
  #terms = h("p");
  #scores = h("dl", { class: "scores" });
  #prompt = h("p", { class: "prompt" });
  #ratings = h("div", { class: "ratings" });
  #offers = h("div", { class: "actions" });
  #outcome = h("div", { class: "actions" });
  #card = h("div", { class: "panel card" });
  #aside = h("div", { class: "aside" });
  #alarm = h("p", { class: "fault", role: "alert" });
  #claim = actionButton(t("table.claim"), () => this.#hand.say("claim"));
  /** What each part showed last. Drawing it again for nothing could swallow a click. */
  #drawn = new Map();
  #askedAt = 0;
  /** Given when the dice or the turn change, which outdates a question about a box. */
  #thisThrow = new AbortController();
  /** Given when the game is over, likewise. */
  #inPlay = new AbortController();

  /** @param {LiveGame} live @param {AbortSignal} signal */
  constructor(live, signal) {
    this.#tournament = live.game.tournament;
    this.#wasOver = live.game.status === "finished";
    this.#live = live;
    this.#signal = signal;
    this.#hand = new Hand(live, signal, complain);
    this.#tray = new Tray(this.#hand, () => signal.aborted || this.#show());
    this.#hint = new Hint(live, signal);
    this.#voice = new Voice(live.game.version);
    this.#clock = new Clock(live, (isLate) => this.#offerClaim(isLate), signal);
    this.#offers.append(this.#tray.rollButton, this.#hint.button, this.#claim);
    this.page = h(
      "div",
      { class: "table-page", tabindex: -1 },
      h(
        "div",
        { class: "heading" },
        h("h1", {}, rulesName(live.game.rules)),
        this.#terms,
        this.#alarm,
        !this.#seat && signInHint(live.game),
      ),
      h(
        "section",
        { class: "felt tray" },
        h(
          "div",
          { class: "status" },
          this.#headline,
          this.#prompt,
          this.#scores,
          this.#ratings,
          this.#clock.face,
        ),
        this.#tray.dice,
        this.#offers,
        this.#outcome,
        this.#hint.panel,
      ),
      this.#card,
      this.#aside,
      this.#voice.log,
    );
    addEventListener("keydown", (event) => this.#press(event), { signal });
    onRenamed(() => {
      this.#drawn.clear();
      this.#show();
    }, signal);
    signal.addEventListener("abort", () => {
      this.#thisThrow.abort();
      this.#inPlay.abort();
      if (this.#hand.busy && this.#hand.delayed && here().id !== live.game.id)
        notify(t("prompt.still_sending"));
    });
    live.onChange = () => signal.aborted || this.#show();
    if (this.#seat) this.#hand.resume();
    this.#show();
  }

  get #seat() {
    return this.#live.game.seats.find((seat) => seat.player === me()?.id);
  }

  get #myTurn() {
    const { turn } = this.#live.game;
    return turn !== null && turn.player === me()?.id;
  }

  /** Whether my card, or for an onlooker any card, is or can be on a board. */
  get #counts() {
    const { game, rules } = this.#live;
    const seats = this.#seat
      ? [this.#seat]
      : game.seats.filter(({ player }) => !playerWith(player).bot);
    const isOver = game.status === "finished" || game.status === "declined";
    return seats.some((seat) => cardIsFull(seat, rules) || !(isOver || seat.forfeited));
  }

  #dropOldQuestions() {
    const { turn, seats } = this.#live.game;
    if (!this.#isNew("throw", [turn?.player, turn?.throws, seats])) return;
    this.#thisThrow.abort();
    this.#thisThrow = new AbortController();
    if (this.#seat?.forfeited || this.#live.game.status === "finished") this.#inPlay.abort();
  }

  #show() {
    const { game, events } = this.#live;
    const hadFocus = this.page.contains(document.activeElement);
    const shown = events.slice(0, game.version);
    const justEnded = this.page.dataset.status === "playing" && game.status === "finished";
    this.page.dataset.status = game.status;
    this.page.dataset.version = String(game.version);
    this.page.toggleAttribute("data-busy", !this.#hand.idle);
    this.#hint.forgetIfStale();
    this.#dropOldQuestions();
    const correction = correctionOf(game);
    this.#terms.textContent = correction
      ? dotted(marksOf(game), correction)
      : termsOf(game, this.#counts);
    this.#showTray();
    this.#showCard(shown);
    this.#showAside(shown);
    this.#voice.tell(game, shown);
    this.#checkEchoes();
    this.#fetchOptions();
    // On a phone the result goes above the card, which may be out of sight.
    if (justEnded) scrollTo(0, 0);
    if (hadFocus && document.activeElement?.matches("body, [hidden], [hidden] *")) {
      (this.#myTurn ? this.#tray.rollButton : this.#headline).focus({ preventScroll: true });
    }
  }

  #showTray() {
    const { game } = this.#live;
    const seat = this.#seat;
    this.#headline.textContent = standing(game, me()?.id, this.#live.events);
    this.#prompt.textContent = this.#nextStep();
    this.#tray.show(game.turn, this.#myTurn, this.#live.rules);
    this.#tray.rollButton.hidden = !game.turn || !seat || seat.forfeited;
    this.#hint.button.hidden = !game.practice || !this.#myTurn;
    this.#clock.show();
    const isOver = this.#live.events[game.version - 1]?.type === "GameFinished";
    this.#redraw(this.#ratings, isOver, () => [
      isOver && ratingChanges(game, this.#live.events, this.#signal),
    ]);
    this.#redraw(this.#scores, [game.status], () =>
      game.status === "finished"
        ? game.seats.map(({ player, total }) =>
            h("div", {}, h("dt", {}, nameOf(player)), h("dd", {}, total)),
          )
        : [],
    );
    this.#redraw(this.#outcome, [game.status, seat?.accepted], () => {
      if (game.status === "playing") return [];
      if (this.#tournament) {
        const goesOn = seat && !this.#wasOver;
        return [
          goesOn && nextGame(this.#tournament, game.id, this.#signal),
          wayBack(this.#tournament),
        ];
      }
      if (game.status !== "challenged") return afterGame(game, seat, this.#signal);
      return seat ? answers(seat, this.#hand) : [];
    });
  }

  #nextStep() {
    const { game, events, rules } = this.#live;
    const { turn, status } = game;
    if (this.#hand.delayed) return t("prompt.delayed");
    if (status === "finished") return forfeitsOf(game, events);
    if (status === "challenged" && this.#seat?.accepted && hasShortClock(game))
      return [openUntil(game), t("offer.stay")].filter(Boolean).join(". ");
    if (!turn) return openUntil(game);
    if (!this.#myTurn)
      return turn.throws ? t("prompt.throw", { number: turn.throws, throws: rules.throws }) : "";
    if (!turn.throws) return t("prompt.roll");
    if (turn.throws === rules.throws) return t("prompt.score");
    return t(this.#hand.held.length === 5 ? "prompt.all_held" : "prompt.hold");
  }

  /** @param {boolean} isLate */
  #offerClaim(isLate) {
    const mayClaim = !this.#myTurn && this.#seat?.forfeited === false;
    this.#claim.hidden = !isLate || !mayClaim || Boolean(this.#live.game.auto_claim);
  }

  /** @param {Api.Event[]} shown */
  #showCard(shown) {
    const { game, rules } = this.#live;
    const latest = shown.findLast((event) => event.type === "BoxScored");
    const advised = this.#hint.best?.box;
    const state = [game.seats, game.turn?.player, game.turn?.options, latest?.version, advised];
    this.#redraw(this.#card, state, () => {
      const onScore = this.#myTurn ? this.#score.bind(this) : undefined;
      return [scorecard(game, rules, { onScore, latest, advised })];
    });
  }

  /** @param {Api.Event[]} shown */
  #showAside(shown) {
    const { game, rules } = this.#live;
    const seat = this.#seat;
    const canGiveUp = game.turn && seat && !seat.forfeited && !cardIsFull(seat, rules);
    this.#redraw(this.#aside, [shown.length, game.status, !canGiveUp], () =>
      aside(
        game,
        shown,
        rules,
        canGiveUp ? giveUpButton(game, this.#hand, this.#inPlay.signal) : null,
      ),
    );
  }

  /** @param {Element} part @param {unknown} state @param {() => import("../parts/dom.js").Child[]} draw */
  #redraw(part, state, draw) {
    if (this.#isNew(part, state)) fill(part, draw());
  }

  /** @param {unknown} part @param {unknown} state */
  #isNew(part, state) {
    const [before, text] = [this.#drawn.get(part), JSON.stringify(state)];
    this.#drawn.set(part, text);
    return text !== before;
  }

  #checkEchoes() {
    const { game, events } = this.#live;
    if (!this.#seat) return;
    if (game.status === "playing" || game.status === "challenged")
      keepCommitment(game.id, game.commitment);
    const receipt = receiptFor(game.id);
    const [fault] = receipt ? checkReceipt(receipt, events) : [];
    const text = fault ? t("check.fault.receipt", { version: fault.version }) : "";
    if (this.#alarm.textContent !== text) this.#alarm.textContent = text;
  }

  /** Events carry no options, so a throw made in another tab needs a look at the game. */
  #fetchOptions() {
    const { turn, version } = this.#live.game;
    const lacking = turn?.throws && !Object.keys(turn.options).length;
    if (!lacking || !this.#myTurn || !this.#hand.idle || this.#askedAt === version) return;
    this.#askedAt = version;
    this.#live.refresh().catch(complain);
  }

  /** @param {string} box @param {number} points */
  async #score(box, points) {
    if (this.#hand.busy) return;
    const words = {
      question: t("cross_off.question", { box: boxName(this.#live.rules.id, box) }),
      detail: t("cross_off.detail"),
      yes: t("cross_off.yes"),
    };
    if (!points && !(await confirmed(words, this.#thisThrow.signal))) return;
    this.#hand.score(box, !points);
    this.#tray.rollButton.focus({ preventScroll: true });
  }

  /** By the key's place, so that it works on a Bulgarian layout too. @param {KeyboardEvent} event */
  #press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    if (document.querySelector("dialog[open]")) return;
    const digit = /^(?:Digit|Numpad)([1-5])$/.exec(event.code)?.[1];
    if (digit) this.#tray.toggle(Number(digit) - 1);
    else if (event.code === "KeyR") this.#tray.roll();
    else if (event.code === "KeyS") this.#card.querySelector("button")?.focus();
  }
}
