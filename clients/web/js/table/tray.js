/** The dice and the button that throws them. Updated in place, so focus and motion survive. */

import { die } from "../parts/dice.js";
import { fill, h } from "../parts/dom.js";
import { REST_MS } from "../parts/presses.js";
import { t } from "../text/language.js";

export class Tray {
  #hand;
  #onRested;
  #dice;
  #shownThrow = "";
  #canHold = false;
  #canRoll = false;
  /** Just after a throw by this player, before they have done anything else. */
  #isResting = false;
  #rest = 0;

  /** @param {import("./hand.js").Hand} hand @param {() => void} onRested */
  constructor(hand, onRested) {
    this.#hand = hand;
    this.#onRested = onRested;
    this.#dice = [0, 1, 2, 3, 4].map((position) =>
      h("button", {
        "aria-keyshortcuts": position + 1,
        "data-repeats": true,
        onclick: () => this.toggle(position),
      }),
    );
    this.dice = h(
      "div",
      { class: "dice", role: "group", "aria-label": t("dice.title") },
      this.#dice,
    );
    this.rollButton = h("button", {
      class: "button gold roll",
      "aria-keyshortcuts": "R",
      onclick: () => this.roll(),
    });
  }

  /** @param {number} position */
  toggle(position) {
    if (!this.#canHold) return;
    this.#isResting = false;
    this.#hand.toggle(position);
  }

  roll() {
    if (!this.#canRoll) return;
    this.#isResting = true;
    clearTimeout(this.#rest);
    this.#rest = setTimeout(() => {
      this.#isResting = false;
      this.#onRested();
    }, REST_MS);
    this.#hand.roll();
  }

  /** @param {Api.Turn | null} turn @param {boolean} mine @param {Api.Rules} rules */
  show(turn, mine, rules) {
    this.dice.hidden = !turn;
    if (!turn) return;
    const { held, busy } = this.#hand;
    const left = rules.throws - turn.throws;
    this.#canHold = mine && !busy && turn.throws > 0 && left > 0;
    if (!busy && !turn.throws) this.#isResting = false;
    this.#canRoll = mine && !busy && !this.#isResting && left > 0 && held.length < 5;

    const thisThrow = `${turn.player} ${turn.throws} ${turn.dice}`;
    for (const [position, button] of this.#dice.entries()) {
      const face = turn.dice[position] ?? 0;
      if (thisThrow !== this.#shownThrow) {
        fill(button, die(face));
        const tumbles = this.#shownThrow !== "" && face > 0 && !turn.held.includes(position);
        button.toggleAttribute("data-thrown", tumbles);
      }
      // After the last throw a hold means nothing.
      const isHeld = left > 0 && held.includes(position);
      button.firstElementChild?.classList.toggle("held", isHeld);
      button.setAttribute("aria-pressed", String(isHeld));
      button.setAttribute("aria-disabled", String(!this.#canHold));
      const label = t(face ? "dice.die" : "dice.unthrown", { position: position + 1, face });
      button.setAttribute("aria-label", label);
    }
    this.#shownThrow = thisThrow;

    this.rollButton.setAttribute("aria-disabled", String(!this.#canRoll));
    fill(
      this.rollButton,
      t("table.roll"),
      " ",
      h("small", {}, t("table.throws_left", { count: left })),
    );
  }
}
