/** Works out a finished game's dice from its revealed seeds. See docs/clients/fair-dice.md. */

import { hmac, sha256 } from "./sha256.js";

/** @typedef {import("./shapes.js").Event} Event */
/** @typedef {import("./shapes.js").Rules} Rules */
/** @typedef {{check: "seed" | "dice" | "turn" | "digest" | "receipt", version: number}} Fault */

export const ENDINGS = ["GameFinished", "ChallengeDeclined", "ChallengeExpired"];
/** These allow three throws, whatever a server says of them. */
const SHIPPED = ["general", "yahtzee", "yahtzee_official", "yatzy", "yacht"];
const DEPARTURES = ["PlayerForfeited", "TurnTimedOut", "PlayerRemoved"];
const EVENTS = [
  ...ENDINGS,
  ...DEPARTURES,
  ...["GameStarted", "ChallengeSent", "ChallengeAccepted", "PlayersPaired"],
  ...["DiceRolled", "DiceHeld", "DiceReseeded", "BoxScored"],
];

/** A game with any other event cannot be checked. @param {{type: string}} event */
export const isKnown = ({ type }) => EVENTS.includes(type);

/**
 * Whether the event puts its player out of the game.
 * @param {Event} event
 * @returns {event is Extract<Event, {type: "PlayerForfeited" | "TurnTimedOut" | "PlayerRemoved"}>}
 */
export const isDeparture = (event) => DEPARTURES.includes(event.type);

const utf8 = (/** @type {string} */ text) => new TextEncoder().encode(text);
const toHex = (/** @type {Uint8Array} */ bytes) =>
  Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
const fromHex = (/** @type {string} */ hex) =>
  Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));

/**
 * Every fault in a finished game's commitments, throws, turns and digest.
 * @param {string} game @param {Event[]} events @param {Rules} rules its description
 */
export function checkGame(game, events, rules) {
  const seeds = events.flatMap((event) =>
    event.type === "DiceReseeded" || event.type === "GameFinished" ? [fromHex(event.seed)] : [],
  );
  /** @type {Fault[]} */
  const faults = [];
  /** @type {number[]} */
  let dice = [];
  /** @type {number[]} */
  let held = [];
  let thrower = "";
  let throws = 0;
  for (const [index, event] of events.entries()) {
    const { version } = event;
    if (event.type === "DiceReseeded") seeds.shift();
    const seed = seeds[0] ?? new Uint8Array();
    if ("commitment" in event && toHex(sha256(seed)) !== event.commitment) {
      faults.push({ check: "seed", version });
    }
    if (event.type === "DiceHeld") {
      held = event.positions;
    } else if (event.type === "DiceRolled") {
      // Counted here: a server free to number the throws could pick among many outcomes.
      const thrown = faces(seed, game, ++throws, event.entropy);
      const due = [0, 1, 2, 3, 4].map((place) =>
        held.includes(place) ? dice[place] : thrown.next().value,
      );
      if (event.throw !== throws || String(due) !== String(event.dice)) {
        faults.push({ check: "dice", version });
      }
      dice = event.dice;
      thrower = event.player;
    } else if (event.type === "GameFinished") {
      if (digest(events.slice(0, index)) !== event.digest)
        faults.push({ check: "digest", version });
    } else if (event.type === "BoxScored" || isDeparture(event)) {
      if (event.player === thrower) held = [];
    }
  }
  return [...faults, ...checkTurns(events, rules)];
}

/**
 * A server free to add throws or turns could throw until it liked the dice.
 * @param {Event[]} events @param {Rules} rules @returns {Fault[]} the first that is out of turn
 */
function checkTurns([first, ...rest], rules) {
  if (!first || !("players" in first)) return [{ check: "turn", version: 1 }];
  const mostThrows = SHIPPED.includes(first.rules) ? 3 : rules.throws;
  // The first of these is to move.
  let players = [...first.players];
  let throws = 0;
  const filled = new Set();
  for (const event of rest) {
    let isAllowed = true;
    if (event.type === "DiceRolled") {
      isAllowed = event.player === players[0] && ++throws <= mostThrows;
    } else if (event.type === "BoxScored") {
      const box = `${event.player} ${event.box}`;
      isAllowed = event.player === players[0] && throws > 0 && !filled.has(box);
      isAllowed &&= rules.boxes.includes(event.box);
      filled.add(box);
      [players, throws] = [[...players.slice(1), event.player], 0];
    } else if (isDeparture(event)) {
      if (event.player === players[0]) throws = 0;
      players = players.filter((player) => player !== event.player);
    }
    if (!isAllowed) return [{ check: "turn", version: event.version }];
  }
  return [];
}

/**
 * @param {Uint8Array} seed @param {string} game @param {number} number @param {string} entropy
 * @returns {Generator<number, never>}
 */
function* faces(seed, game, number, entropy) {
  for (let block = 0; ; block++) {
    for (const byte of hmac(seed, utf8(`${game}:${number}:${block}:${entropy}`))) {
      if (byte < 252) yield (byte % 6) + 1;
    }
  }
}

/** @param {Event[]} events */
const digest = (events) => toHex(sha256(utf8(events.map((e) => `${canonical(e)}\n`).join(""))));

/** RFC 8785: `JSON.stringify` with sorted keys. @param {unknown} value @returns {string} */
function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const members = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${members.map(([name, member]) => `${JSON.stringify(name)}:${canonical(member)}`)}}`;
}
