/** A game followed as it happens: from the socket's events and from the replies to my moves. */

import { ruleSet } from "../api/catalogue.js";
import { api, Fault, follow, once, refusedWith } from "../api/client.js";
import { connection } from "../state/connection.js";
import { meetPlayers, playerWith } from "../state/players.js";
import { me } from "../state/session.js";
import { t } from "../text/language.js";
import { evolve } from "./evolve.js";

/** A bot answers in milliseconds; its moves are shown no faster than one can follow. */
const BOT_PACE_MS = 650;
const LONGEST_PACED_BACKLOG = 24;
const POLL_MS = 3000;

/**
 * Unlike `client.events`, it keeps those of unknown types, which the dice check must see.
 * @param {typeof once} client @param {string} id @returns {Promise<Api.Event[]>}
 */
const eventsOf = async (client, id, after = 0) =>
  (await client.request("GET", `/v1/games/${id}/events${after ? `?after=${after}` : ""}`)).items;

/** A reminder's link may open in a browser that is not signed in. @param {unknown} error */
function hintAtSignIn(error) {
  const mayBeTheirs = refusedWith(error, "not_found") && me()?.guest !== false;
  return Promise.reject(
    mayBeTheirs ? new Fault(`${t("error.not_found")} ${t("table.if_private")}`) : error,
  );
}

/** @param {string} id @param {AbortSignal} signal */
export async function loadGame(id, signal) {
  const game = await api(signal).game(id).catch(hintAtSignIn);
  const [events, rules] = await Promise.all([
    eventsOf(api(signal), game.id),
    ruleSet(game.rules, signal),
    meetPlayers([game], signal),
  ]);
  return { game, events, rules };
}

export class LiveGame {
  onChange = () => {};
  #signal;
  #shownAt = 0;
  #pause = 0;

  /** @param {Awaited<ReturnType<typeof loadGame>>} loaded @param {AbortSignal} signal */
  constructor({ game, events, rules }, signal) {
    /** The game as shown, which may be ahead of `events` or behind them. */
    this.game = game;
    this.events = events;
    this.rules = rules;
    this.#signal = signal;
    const news = api(signal).watchGame(game.id, { after: events.length });
    follow(news, (event) => {
      // The subscription skips events of unknown types.
      if (event.version > this.events.length + 1) this.#poll();
      else this.#receive(event);
    });
    // Some proxies carry no WebSockets; the game still has to go on behind them.
    const poll = setInterval(() => connection() === "live" || this.#poll(), POLL_MS);
    signal.addEventListener("abort", () => {
      clearInterval(poll);
      clearTimeout(this.#pause);
    });
    queueMicrotask(() => this.#advance());
  }

  /** A repeated key gets its first reply again, which may be old news. @param {Api.Game} game */
  adopt(game) {
    if (game.version < this.game.version) return;
    this.game = game;
    this.#shownAt = performance.now();
    this.#advance();
  }

  async refresh() {
    const known = this.game.version;
    const game = await api(this.#signal).game(this.game.id);
    // A game only goes backwards when the store was restored from a backup.
    if (game.version < known) location.reload();
    else this.adopt(game);
  }

  async #poll() {
    const news = eventsOf(once, this.game.id, this.events.length);
    // A poll that fails is followed by the next.
    for (const event of await news.catch(() => [])) this.#receive(event);
  }

  /** @param {Api.Event} event */
  #receive(event) {
    if (event.version !== this.events.length + 1) return;
    this.events.push(event);
    this.#advance();
  }

  #advance() {
    if (this.#signal.aborted) return;
    clearTimeout(this.#pause);
    for (const event of this.events.slice(this.game.version)) {
      const paced =
        "player" in event &&
        playerWith(event.player).bot &&
        this.game.status === "playing" &&
        this.events.length - event.version < LONGEST_PACED_BACKLOG;
      const wait = paced ? this.#shownAt + BOT_PACE_MS - performance.now() : 0;
      if (wait > 0) {
        this.#pause = setTimeout(() => this.#advance(), wait);
        break;
      }
      this.game = evolve(this.game, event, this.rules);
      this.#shownAt = performance.now();
    }
    this.onChange();
  }
}
