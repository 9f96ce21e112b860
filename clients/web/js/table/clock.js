/** The time left for a turn, with a warning near its end. */

import { serverNow } from "../api/client.js";
import { h, spoken } from "../parts/dom.js";
import { connection, onConnection } from "../state/connection.js";
import { me } from "../state/session.js";
import { duration, t } from "../text/language.js";

const TICK_MS = 250;
const SHORTEST_WARNING = 10;
const ASK_AGAIN_MS = 2000;
const SILENCE_SHOWN_MS = 7 * 24 * 3600 * 1000;

export class Clock {
  #time = h("span");
  #warning = Object.assign(spoken(""), { role: "alert" });
  face = h("p", { class: "clock" }, this.#time, this.#warning);
  #live;
  #onTick;
  #askedAt = 0;

  /**
   * @param {import("./live-game.js").LiveGame} live
   * @param {(isLate: boolean) => void} onTick @param {AbortSignal} signal
   */
  constructor(live, onTick, signal) {
    this.#live = live;
    this.#onTick = onTick;
    const ticking = setInterval(() => this.show(), TICK_MS);
    signal.addEventListener("abort", () => clearInterval(ticking));
    onConnection((state) => state === "live" && this.#ask(), signal);
  }

  show() {
    const { turn, turn_seconds } = this.#live.game;
    const end = turn?.claims_at ?? turn?.deadline ?? endOfSilence(turn);
    const left = end ? Math.ceil((Date.parse(end) - serverNow()) / 1000) : Number.NaN;
    const isShort = left <= Math.max(SHORTEST_WARNING, (turn_seconds ?? 0) / 10);
    const over = t(turn?.claims_at && connection() !== "live" ? "clock.unknown" : "clock.over");
    const time = left > 0 ? t("clock.left", { time: duration(left) }) : end ? over : "";
    write(this.#time, time);
    write(this.#warning, isShort && turn?.player === me()?.id ? t("clock.warning") : "");
    this.face.hidden = !end;
    this.face.toggleAttribute("data-short", isShort);
    if (left <= 0 && performance.now() - this.#askedAt > ASK_AGAIN_MS) this.#ask();
    this.#onTick(left <= 0);
  }

  /** An outage gives time back, and no event tells of that. */
  #ask() {
    if (!this.#live.game.turn?.claims_at) return;
    this.#askedAt = Number.POSITIVE_INFINITY;
    const done = () => {
      this.#askedAt = performance.now();
    };
    this.#live.refresh().then(done, done);
  }
}

/** A turn with no clock shows one in its last week. @param {Api.Turn | null} turn */
function endOfSilence(turn) {
  const end = turn?.claimable_at;
  return end && Date.parse(end) - serverNow() < SILENCE_SHOWN_MS ? end : null;
}

/** @param {Element} element @param {string} text */
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
