/** A tournament in words, its standings and its rounds. The site and the wall share them. */

import { h } from "../parts/dom.js";
import { me } from "../state/session.js";
import { duration, moment, number, t } from "../text/language.js";
import { playerName, rulesName } from "../text/wording.js";
import { tablePath } from "./following.js";

/** @param {Api.TournamentSummary} tournament */
export const termsLine = ({ format, rules, turn_seconds, entrants }) =>
  [
    t(`format.${format}`),
    rulesName(rules),
    t("terms.per_turn", { time: duration(turn_seconds) }),
    t("board.players", { count: entrants }),
  ].join(" · ");

/** @param {Api.Tournament} tournament */
export function stateLine({
  status,
  starts_at,
  organiser,
  rounds,
  planned_rounds,
  ending,
  winner,
}) {
  if (status === "open")
    return starts_at
      ? t("cup.starts_at", { time: moment(starts_at) })
      : t("cup.started_by", { name: playerName(organiser) });
  if (status === "playing")
    return t("cup.round_of", { number: rounds.length || 1, count: planned_rounds ?? 1 });
  const result = winner ? t("standing.won", { name: playerName(winner) }) : t("cup.no_winner");
  const why = ending && ending !== "complete" && t(`cup.ending.${ending}`);
  return [status === "finished" ? result : t("cup.cancelled"), why].filter(Boolean).join(". ");
}

/** @param {Api.Tournament} tournament @param {number} most rows; the reader's own is always there */
export function standingsTable({ standings, status }, most) {
  if (!standings.length) return h("p", { class: "empty" }, t("cup.nobody"));
  const rows = standings
    .filter(({ rank, player }) => rank <= most || player.id === me()?.id)
    .map(({ rank, player, points, out }) =>
      h(
        "tr",
        { "data-mine": player.id === me()?.id },
        h("td", { class: "rank" }, h("span", { "data-rank": status !== "open" && rank }, rank)),
        h(
          "th",
          { scope: "row", "data-guest": player.guest },
          h("a", { href: `/#/player/${player.id}`, "data-key": player.id }, playerName(player)),
          out && h("small", {}, ` · ${t("cup.out")}`),
        ),
        h("td", { class: "score" }, status !== "open" && number(points, points % 1 ? 1 : 0)),
      ),
    );
  return h("table", { class: "board", "aria-label": t("cup.standings") }, h("tbody", {}, rows));
}

/** @param {Api.Pairing} pairing @param {Api.Tournament["status"]} status */
function stateOf({ game, decided, winner, voided }, status) {
  if (!game) return "bye";
  if (voided) return "voided";
  if (decided) return winner ? "decided" : "tie";
  return status === "cancelled" ? "cancelled" : "watch";
}

/** @param {Api.Tournament} tournament @param {number} index @param {number} most pairings */
export function roundPanel(tournament, index, most) {
  const names = new Map(tournament.standings.map(({ player }) => [player.id, playerName(player)]));
  const pairings = tournament.rounds[index] ?? [];

  /** @param {Api.Pairing} pairing */
  function row(pairing) {
    const { players, game, voided } = pairing;
    const winner = voided ? null : pairing.winner;
    const lines = players.map((id) => h(id === winner ? "strong" : "span", {}, names.get(id)));
    const state = stateOf(pairing, tournament.status);
    const parts = [
      h("span", { class: "what" }, lines),
      h("span", { class: state === "watch" ? "tag urgent" : "tag" }, t(`cup.${state}`)),
    ];
    if (!game || state === "cancelled") return h("li", {}, h("div", { class: "row" }, parts));
    const href = `/#${tablePath(game, tournament.id)}`;
    return h("li", {}, h("a", { class: "row", href, "data-key": game }, parts));
  }

  const isFinal = tournament.format === "knockout" && index + 1 === tournament.planned_rounds;
  const shown = pairings.filter(({ players }, n) => n < most || players.includes(me()?.id ?? ""));
  return h(
    "section",
    { class: "round" },
    h("h2", { class: "minor" }, isFinal ? t("cup.final") : t("cup.round", { number: index + 1 })),
    h("ul", { class: "rows" }, shown.map(row)),
  );
}
