/** My moves in one game: sent one at a time, each until the server has answered it. */

import { insist, Refusal, randomHex, request } from "../api/http.js";
import { prepareRoll, receiptFor, settleRoll } from "../fair/receipts.js";

export class Hand {
  /** A move other than a hold is on its way. Holds never make the player wait. */
  busy = false;
  /** The move on its way has had no answer and is being sent again. */
  delayed = false;
  #live;
  #signal;
  #onRefusal;
  #queue = Promise.resolve();
  #queued = 0;
  /** @type {number[] | null} */
  #wanted = null;

  /**
   * @param {import("./live-game.js").LiveGame} live
   * @param {AbortSignal} signal @param {(error: unknown) => void} onRefusal
   */
  constructor(live, signal, onRefusal) {
    this.#live = live;
    this.#signal = signal;
    this.#onRefusal = onRefusal;
  }

  /** What the player has picked, whether or not the server knows yet. */
  get held() {
    return this.#wanted ?? this.#live.game.turn?.held ?? [];
  }

  get idle() {
    return this.#queued === 0;
  }

  /** @param {number} position */
  toggle(position) {
    const others = this.held.filter((held) => held !== position);
    this.hold(others.length < this.held.length ? others : [...others, position].sort());
  }

  /** @param {number[]} positions */
  hold(positions) {
    if (this.busy) return;
    this.#wanted = positions;
    this.#enqueue(async () => {
      const { turn, version } = this.#live.game;
      // Quick clicks collapse into one change of hold.
      if (String(this.held) === String(turn?.held)) return;
      await this.#send("hold", { positions: this.held, expected_version: version });
    });
  }

  roll() {
    this.#move(() => this.#sendRoll(prepareRoll(this.#live.game, this.held)));
  }

  /** Finishes a roll that a reload cut short. */
  resume() {
    const roll = receiptFor(this.#live.game.id)?.unanswered;
    if (roll) this.#move(() => this.#sendRoll(roll));
  }

  /** @param {string} box @param {boolean} crossOff */
  score(box, crossOff) {
    this.#move(() =>
      this.#send("score", { box, cross_off: crossOff, expected_version: this.#live.game.version }),
    );
  }

  /** @param {"accept" | "decline" | "forfeit" | "claim"} command */
  say(command) {
    this.#move(() => this.#send(command, {}));
  }

  /** @param {() => Promise<unknown>} send */
  #move(send) {
    if (this.busy) return;
    this.busy = true;
    this.#enqueue(send);
  }

  /** @param {() => Promise<unknown>} send */
  #enqueue(send) {
    this.#queued++;
    this.#live.onChange();
    this.#queue = this.#queue.then(async () => {
      try {
        await send();
      } catch (error) {
        if (this.#signal.aborted) return;
        this.#onRefusal(error);
        await this.#live.refresh().catch(this.#onRefusal);
      }
      this.delayed = false;
      if (--this.#queued === 0) {
        this.busy = false;
        this.#wanted = null;
      }
      this.#live.onChange();
    });
  }

  /** @param {import("../fair/receipts.js").Roll} roll */
  async #sendRoll(roll) {
    const { id } = this.#live.game;
    try {
      settleRoll(id, roll, await this.#send("roll", roll.body, roll.key));
    } catch (error) {
      if (error instanceof Refusal) settleRoll(id, roll, null);
      throw error;
    }
  }

  /** @param {string} command @param {object} body */
  async #send(command, body, key = randomHex()) {
    const path = `/v1/games/${this.#live.game.id}/${command}`;
    /** @type {Api.Game} */
    const game = await insist(
      () => request("POST", path, { body, key }),
      this.#signal,
      () => {
        this.delayed = true;
        this.#live.onChange();
      },
    );
    this.#live.adopt(game);
    return game;
  }
}
