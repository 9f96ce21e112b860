/** The coach's advice in a practice game. It goes away as soon as the dice change. */

import { api, Refusal } from "../api/client.js";
import { fill, h } from "../parts/dom.js";
import { actionButton } from "../parts/notices.js";
import { number, t } from "../text/language.js";
import { advice } from "../text/wording.js";

const MOVES_SHOWN = 3;

/** Only a refusal that names the coach or its solver is the coach's own delay. @param {unknown} reason */
export const whyCoachWaits = (reason) =>
  t(
    reason instanceof Refusal && /coach|solver/.test(reason.detail)
      ? "coach.preparing"
      : "prompt.delayed",
  );

export class Hint {
  panel = h("div", { class: "hint", role: "status" });
  /** @type {Api.Move | undefined} */
  best;
  #live;
  #position = "";

  /** @param {import("./live-game.js").LiveGame} live @param {AbortSignal} signal */
  constructor(live, signal) {
    this.#live = live;
    this.button = actionButton(t("hint.ask"), () => this.#ask(signal));
  }

  forgetIfStale() {
    const { turn, seats } = this.#live.game;
    const position = JSON.stringify([turn?.throws, turn?.dice, seats.map((seat) => seat.card)]);
    if (position === this.#position) return;
    this.#position = position;
    this.best = undefined;
    fill(this.panel);
  }

  /** @param {AbortSignal} signal */
  async #ask(signal) {
    const { id, turn } = this.#live.game;
    const asked = this.#position;
    /** @param {unknown} reason */
    const wait = (reason) =>
      asked === this.#position && fill(this.panel, h("p", {}, whyCoachWaits(reason)));
    const hint = await api(signal, wait).hint(id);
    if (asked !== this.#position) return;
    this.best = hint.moves[0];
    const moves = turn?.throws ? hint.moves.slice(0, MOVES_SHOWN) : [];
    fill(
      this.panel,
      h("p", {}, t("hint.expected", { total: number(hint.expected, 1) })),
      moves.length > 0 &&
        h(
          "ol",
          {},
          moves.map((move) =>
            h(
              "li",
              {},
              advice(move, this.#live.game.turn, this.#live.game.rules),
              " ",
              h("b", {}, number(move.expected, 1)),
            ),
          ),
        ),
    );
    this.#live.onChange();
  }
}
