/** The server's ids, events and refusals in the reader's language. */

import { isDeparture } from "../../client/check.js";
import { ConnectionError, Refusal } from "../api/client.js";
import { declineBy, knownEndings } from "../api/endings.js";
import { notePlayer, playerWith } from "../state/players.js";
import { duration, hasText, label, list, locale, moment, t } from "./language.js";
import { boxName } from "./rules.js";

/** @param {string} key @param {string} fallback */
export const textOr = (key, fallback) => (hasText(key) ? t(key) : fallback);

/** @param {{name: string, titles: Record<string, string>}} board */
export const namedTitle = ({ name, titles }) => label(titles.en ?? name, titles);
export const nameOf = (/** @type {string} */ id) => playerName(playerWith(id));

/** Nobody can register under this name. @param {string} name */
export const isErased = (name) => name === "Deleted player";

/** The page then hears when the name changes. @param {Api.Player} player */
export function playerName(player) {
  notePlayer(player);
  return translatedName(player);
}

/** Names that the server made up are translated; those that people chose are not.
 * @param {Api.Player} player */
export function translatedName({ id, name, guest, bot }) {
  if (bot) return textOr(`name.${id}`, name);
  if (isErased(name)) return t("name.deleted");
  if (name === "Banned player") return t("name.banned");
  return guest ? name.replace(/^Guest/, t("name.guest")) : name;
}

/** @param {string} period */
export function periodName(period) {
  if (!/^\d+-\d+$/.test(period)) return textOr(`period.${period}`, period);
  const month = new Date(`${period}-15T00:00:00Z`).toLocaleDateString(locale(), {
    month: "long",
    calendar: "gregory",
    timeZone: "UTC",
  });
  return `${month.charAt(0).toUpperCase()}${month.slice(1)} ${period.slice(0, 4)}`;
}

/** Joins those that are there. @param {(string | false | null | undefined | 0)[]} details */
export const dotted = (...details) => details.filter(Boolean).join(" · ");

/** Empty for an ordinary game. @param {Pick<Api.Terms, "practice" | "private" | "friendly">} terms */
export const marksOf = (terms) =>
  dotted(
    terms.practice && t("terms.practice"),
    terms.private && t("terms.private"),
    terms.friendly && t("terms.friendly"),
  );

/** @param {Api.Terms} terms @param {boolean} [counts] false once it cannot reach a board */
export const termsOf = (terms, counts = true) =>
  dotted(
    marksOf(terms),
    !terms.practice && !terms.private && t(counts ? "terms.ranked" : "terms.unranked"),
    terms.turn_seconds && t("terms.per_turn", { time: duration(terms.turn_seconds) }),
    terms.auto_claim && t("terms.auto_claim"),
  );

/** Empty unless it is a challenge that will expire. @param {Api.Game} game */
export const openUntil = ({ status, expires_at }) =>
  status === "challenged" && expires_at ? t("offer.until", { time: moment(expires_at) }) : "";

/** @param {Api.Ban} ban */
export const banText = ({ reason, until }) =>
  [
    until ? t("ban.until", { time: moment(until) }) : t("error.banned"),
    reason && t("ban.reason", { reason }),
  ]
    .filter(Boolean)
    .join(" ");

/** Empty for a game that counts as usual. @param {Api.Game | Api.Schemas["GameSummary"]} game */
export function correctionOf({ voided, unrated, seats }) {
  if (voided) return t("terms.voided");
  const names = seats
    .filter((seat) => seat.disqualified)
    .map(({ player }) => (typeof player === "string" ? nameOf(player) : playerName(player)));
  if (names.length) return t("terms.disqualified", { names: list(names) });
  return unrated ? t("terms.unrated") : "";
}

/** @param {unknown} error */
export function explain(error) {
  if (error instanceof ConnectionError) return t("error.offline");
  if (!(error instanceof Refusal)) return t("error.page");
  if (error.ban) return banText(error.ban);
  const key = `error.${error.code}`;
  return hasText(key) ? t(key, { time: duration(error.retryAfter || 1) }) : error.detail;
}

/** @param {Api.Move} move @param {Api.Turn | null} turn as it stood before the move
 * @param {string} rules */
export function advice({ box, hold }, turn, rules) {
  if (box)
    return t(turn?.options[box] === 0 ? "move.cross_off" : "move.score", {
      box: boxName(rules, box),
    });
  if (!hold?.length) return t("move.roll_all");
  const faces = hold.map((position) => turn?.dice[position]).sort();
  return t("move.hold", { dice: faces.join(", ") });
}

/** @param {Api.Event} event @param {Api.Event[]} events its game's history @param {Api.Game} game */
export function narrate(event, events, game) {
  const name = "player" in event ? nameOf(event.player) : "";
  switch (event.type) {
    case "ChallengeSent": {
      const [challenger = "", ...others] = event.players.map(nameOf);
      return t("event.challenged", { name: challenger, others: list(others) });
    }
    case "ChallengeAccepted":
      return t("event.accepted", { name });
    case "ChallengeDeclined":
      return t(`event.${declineBy(game, event.player)}`, { name });
    case "ChallengeExpired":
      return t("event.expired");
    case "PlayersPaired":
      return t(event.tournament ? "event.paired_in_tournament" : "event.paired", {
        names: list(event.players.map(nameOf)),
      });
    case "GameStarted":
      return t("event.started");
    case "DiceRolled":
      return t("event.rolled", { name, dice: event.dice.join(", ") });
    case "DiceHeld": {
      const roll = events.slice(0, event.version).findLast((earlier) => "dice" in earlier);
      const dice = event.positions.map((position) => roll?.dice[position]).join(", ");
      return dice ? t("event.held", { name, dice }) : t("event.released", { name });
    }
    case "BoxScored": {
      const blanks = { name, box: boxName(game.rules, event.box), count: event.points };
      const move = t(event.points ? "event.scored" : "event.crossed_off", blanks);
      const bonus = event.upper_bonus + event.extra_bonus;
      return bonus ? `${move} ${t("event.bonus", { count: bonus })}` : move;
    }
    case "PlayerForfeited":
      return t(event.claimed_by ? "event.timed_out" : "event.gave_up", { name });
    case "TurnTimedOut":
      return t("event.timed_out", { name });
    case "PlayerRemoved":
      return t("event.removed", { name });
    case "DiceReseeded":
      return t("event.reseeded");
    case "GameFinished":
      return t("event.finished");
    default:
      return t("event.unknown");
  }
}

/** How a game stands, for one player or for an onlooker.
 * @param {Api.Game} game @param {string} [viewer] @param {Api.Event[]} [events] its history */
export function standing(game, viewer, events = knownEndings(game.id)) {
  const mine = game.seats.find((seat) => seat.player === viewer);
  const names = (/** @type {(seat: Api.Seat) => boolean} */ test) =>
    list(game.seats.filter(test).map((seat) => nameOf(seat.player)));
  if (game.status === "declined") {
    const last = events.at(-1);
    if (last?.type === "ChallengeDeclined") return t(`standing.${declineBy(game, last.player)}`);
    return t(last?.type === "ChallengeExpired" ? "standing.expired" : "standing.unplayed");
  }
  if (game.status === "challenged") {
    if (mine && !mine.accepted) return t("standing.challenged");
    return t("standing.waiting", { names: names((seat) => !seat.accepted) });
  }
  if (game.turn) {
    const { player } = game.turn;
    return player === viewer
      ? t("standing.your_turn")
      : t("standing.turn", { name: nameOf(player) });
  }
  if (game.seats.some(({ result, disqualified }) => result === "win" && disqualified))
    return t("standing.disqualified");
  if (mine?.result === "win") return t("standing.you_won");
  const winner = names((seat) => seat.result === "win");
  if (winner) return t("standing.won", { name: winner });
  const tied = names((seat) => seat.result === "tie");
  if (tied) return t("standing.tie", { names: tied });
  return t(game.seats.every((seat) => seat.forfeited) ? "standing.given_up" : "standing.finished");
}

/** Who gave up, ran out of time or was removed; empty if nobody did.
 * @param {Api.Game} game @param {Api.Event[]} [events] its history */
export const forfeitsOf = (game, events = knownEndings(game.id)) =>
  events
    .filter((event) => isDeparture(event) && game.seats.length > 1)
    .map((event) => narrate(event, events, game))
    .join(" ");

/** @param {Api.Game} game */
export const namedScores = ({ seats }) =>
  seats.map(({ player, total }) => `${nameOf(player)}: ${total}`).join(" · ");
