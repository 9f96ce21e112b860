/** My moves in one game: sent one at a time, each until it is answered, also from another page. */

import { randomHex } from "../../client/client.js";
import { api, Refusal } from "../api/client.js";
import { prepareRoll, receiptFor, settleRoll } from "../fair/receipts.js";
import { recall, remember } from "../storage.js";

const SLOW_MS = 2500;

/** @typedef {ReturnType<typeof api>} Client */
/** @typedef {{box: string, crossOff: boolean, key: string, position: string}} Pick */

/** For each game, what stops its last table's moves when a new table takes them over.
 * @type {Map<string, AbortController>} */
const senders = new Map();

export class Hand {
  /** A move other than a hold is on its way. Holds never make the player wait. */
  busy = false;
  /** The move on its way has had no answer and is being sent again. */
  delayed = false;
  #live;
  #signal;
  #sending = new AbortController();
  /** That of the last reply, which the game no longer hears of once its page is left. */
  #answered = 0;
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
    senders.get(live.game.id)?.abort();
    senders.set(live.game.id, this.#sending);
  }

  /** What the player has picked, whether or not the server knows yet. */
  get held() {
    return this.#wanted ?? this.#live.game.turn?.held ?? [];
  }

  get idle() {
    return this.#queued === 0;
  }

  get #version() {
    return Math.max(this.#live.game.version, this.#answered);
  }

  /** Tells this throw from every other of the game, whatever is held. */
  get #position() {
    const { turn, seats } = this.#live.game;
    return String([turn?.player, turn?.throws, seats.map(({ card }) => Object.keys(card).length)]);
  }

  get #pickName() {
    return `pick.${this.#live.game.id}`;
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
      const [{ turn }, version] = [this.#live.game, this.#version];
      // Quick clicks collapse into one change of hold.
      if (String(this.held) === String(turn?.held)) return;
      await this.#send((client, id) => client.hold(id, this.held, { expectedVersion: version }));
    });
  }

  roll() {
    this.#move(() =>
      this.#sendRoll(prepareRoll({ ...this.#live.game, version: this.#version }, this.held)),
    );
  }

  /** Finishes a roll or a score that an earlier page left unanswered. */
  resume() {
    const roll = receiptFor(this.#live.game.id)?.unanswered;
    const pick = /** @type {Pick | null} */ (recall(this.#pickName));
    if (roll) this.#move(() => this.#sendRoll(roll));
    else if (pick?.position === this.#position) this.#move(() => this.#sendPick(pick));
    else remember(this.#pickName, null);
  }

  /** @param {string} box @param {boolean} crossOff */
  score(box, crossOff) {
    if (this.busy) return;
    const pick = { box, crossOff, key: randomHex(), position: this.#position };
    remember(this.#pickName, pick);
    this.#move(() => this.#sendPick(pick));
  }

  /** @param {"accept" | "decline" | "claim"} command */
  say(command) {
    this.#move(() => this.#send((client, id) => client[command](id)));
  }

  /** The player has confirmed it, so it waits behind a move on its way, and nothing stops it. */
  giveUp() {
    // Once the page is left, the moves before it have no point.
    this.#signal.addEventListener("abort", () => this.#sending.abort());
    this.busy = true;
    this.#enqueue(() => this.#send((client, id) => client.forfeit(id), null));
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
        this.#onRefusal(error);
        if (!this.#signal.aborted) await this.#live.refresh().catch(this.#onRefusal);
      }
      this.delayed = false;
      if (--this.#queued === 0) {
        this.busy = false;
        this.#wanted = null;
      }
      this.#live.onChange();
    });
  }

  /** @param {Pick} pick */
  async #sendPick({ box, crossOff, key }) {
    try {
      const options = { crossOff, key, expectedVersion: this.#version };
      await this.#send((client, id) => client.score(id, box, options));
    } finally {
      if (!this.#sending.signal.aborted) remember(this.#pickName, null);
    }
  }

  /** @param {import("../fair/receipts.js").Roll} roll */
  async #sendRoll(roll) {
    const { id } = this.#live.game;
    try {
      const { hold, entropy, expected_version: expectedVersion } = roll.body;
      const options = { hold, entropy, expectedVersion, key: roll.key };
      settleRoll(id, roll, await this.#send((client) => client.roll(id, options)));
    } catch (error) {
      if (error instanceof Refusal) settleRoll(id, roll, null);
      throw error;
    }
  }

  /** @param {(client: Client, game: string) => Promise<Api.Game>} command
   * @param {AbortSignal | null} signal */
  async #send(command, signal = this.#sending.signal) {
    const onDelay = () => {
      this.delayed = true;
      this.#live.onChange();
    };
    const slow = setTimeout(onDelay, SLOW_MS);
    try {
      const game = await command(api(signal ?? undefined, onDelay), this.#live.game.id);
      this.#answered = game.version;
      if (!this.#signal.aborted) this.#live.adopt(game);
      return game;
    } finally {
      clearTimeout(slow);
    }
  }
}
