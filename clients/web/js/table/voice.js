/** Tells a screen reader what has just happened at the table. */

import { h } from "../parts/dom.js";
import { me } from "../state/session.js";
import { narrate, standing } from "../text/wording.js";

const LINES_KEPT = 6;

export class Voice {
  log = h("div", { class: "spoken", role: "log" });
  #told;

  /** @param {number} version what came before it is not news */
  constructor(version) {
    this.#told = version;
  }

  /** @param {Api.Game} game @param {Api.Event[]} shown its events so far */
  tell(game, shown) {
    const news = shown.slice(this.#told);
    if (!news.length) return;
    this.#told = shown.length;
    // My own holds are already spoken by the buttons.
    const lines = news
      .filter((event) => event.type !== "DiceHeld" || event.player !== me()?.id)
      .map((event) => narrate(event, shown, game));
    if (!game.turn?.throws && shown.length === game.version)
      lines.push(standing(game, me()?.id, shown));
    this.log.append(...lines.map((line) => h("p", {}, line)));
    while (this.log.children.length > LINES_KEPT) this.log.firstChild?.remove();
  }
}
