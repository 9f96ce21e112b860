/** A game's view as the fold of its events. It scores nothing: `options` come from the server. */

import { isDeparture } from "../../client/check.js";

/** @param {Api.Seat} seat @param {Api.Rules} rules */
export const cardIsFull = (seat, rules) => Object.keys(seat.card).length === rules.boxes.length;

/**
 * The game after each of its events.
 * @param {Api.Event[]} events @param {Api.Rules} rules
 */
export function history(events, rules) {
  const [first, ...rest] = events;
  if (!first || !("players" in first)) throw new Error("A game begins with its players.");
  let game = open(first, rules);
  const games = [game];
  for (const event of rest) {
    game = evolve(game, event, rules);
    games.push(game);
  }
  return games;
}

/** @param {Api.Game} before @param {Api.Event} event @param {Api.Rules} rules */
export function evolve(before, event, rules) {
  const game = { ...structuredClone(before), version: event.version };
  const { turn } = game;
  const place = game.seats.findIndex((seat) => "player" in event && seat.player === event.player);
  const seat = game.seats[place];
  // A move ends the silence.
  if (turn?.player === seat?.player) delete turn?.claimable_at;
  if (event.type === "DiceRolled" && turn) {
    game.turn = { ...turn, dice: event.dice, throws: turn.throws + 1, options: {} };
  } else if (event.type === "DiceHeld" && turn) {
    turn.held = event.positions;
  } else if (event.type === "BoxScored" && seat) {
    seat.card[event.box] = event.points;
    if (rules.card.some(({ id, face }) => id === event.box && face))
      seat.upper_total += event.points;
    seat.upper_bonus += event.upper_bonus;
    seat.extra_bonus += event.extra_bonus;
    seat.total += event.points + event.upper_bonus + event.extra_bonus;
    game.turn = nextTurn(game, place, event.at, rules);
  } else if (isDeparture(event) && seat) {
    seat.forfeited = true;
    if (turn?.player === seat.player) game.turn = nextTurn(game, place, event.at, rules);
  } else if (event.type === "ChallengeAccepted" && seat) {
    seat.accepted = true;
  } else if (event.type === "PlayersPaired") {
    for (const each of game.seats) each.accepted = true;
  } else if (event.type === "ChallengeDeclined" || event.type === "ChallengeExpired") {
    game.status = "declined";
  } else if (event.type === "GameStarted") {
    game.status = "playing";
    game.turn = nextTurn(game, -1, event.at, rules);
  } else if (event.type === "DiceReseeded") {
    game.commitment = event.commitment;
  } else if (event.type === "GameFinished") {
    Object.assign(game, { status: "finished", seed: event.seed, turn: null });
    for (const [index, each] of game.seats.entries())
      each.result = event.seats[index]?.result ?? null;
  }
  return game;
}

/** @param {Extract<Api.Event, {players: string[]}>} event @param {Api.Rules} rules */
function open(event, rules) {
  /** @type {Api.Game} */
  const game = {
    id: event.game,
    rules: event.rules,
    practice: event.practice,
    turn_seconds: event.turn_seconds,
    status: "challenged",
    version: 0,
    created_at: event.at,
    commitment: event.commitment,
    seed: null,
    turn: null,
    seats: event.players.map((player, place) => ({
      player,
      accepted: place === 0,
      forfeited: false,
      card: {},
      upper_total: 0,
      upper_bonus: 0,
      extra_bonus: 0,
      total: 0,
      result: null,
    })),
  };
  return evolve(game, event, rules);
}

/**
 * @param {Api.Game} game @param {number} after a seat @param {string} at @param {Api.Rules} rules
 * @returns {Api.Turn | null}
 */
function nextTurn({ seats, turn_seconds, auto_claim }, after, at, rules) {
  const order = [...seats.slice(after + 1), ...seats.slice(0, after + 1)];
  const next = order.find((seat) => !seat.forfeited && !cardIsFull(seat, rules));
  if (!next) return null;
  const deadline = turn_seconds
    ? new Date(Date.parse(at) + turn_seconds * 1000).toISOString()
    : null;
  const turn = { player: next.player, throws: 0, dice: [], held: [], deadline, options: {} };
  return auto_claim ? { ...turn, claims_at: deadline } : turn;
}
