/** A tournament in words, its standings and its rounds. The site and the wall share them. */

import { h } from "../parts/dom.js";
import { me } from "../state/session.js";
import { duration, moment, number, t } from "../text/language.js";
import { rulesName } from "../text/rules.js";
import { playerName } from "../text/wording.js";

/** The server's stand-in for a name that has been removed is in English.
 * @param {{id: string, name: string}} tournament */
export function cupName({ id, name }) {
  const code = id.slice(1, 5);
  return name === `Tournament ${code}` ? t("cup.unnamed", { code }) : name;
}

/** @param {Api.TournamentSummary} tournament */
export const resultLine = ({ winner }) =>
  winner ? t("standing.won", { name: playerName(winner) }) : t("cup.no_winner");

/** @param {Api.TournamentSummary} tournament */
export const termsLine = ({ format, rules, turn_seconds, entrants }) =>
  [
    t(`format.${format}`),
    rulesName(rules),
    t("terms.per_turn", { time: duration(turn_seconds) }),
    t("board.players", { count: entrants }),
  ].join(" · ");

/** @param {Api.Tournament} tournament */
export function stateLine(tournament) {
  const { status, starts_at, organiser, rounds, planned_rounds, ending } = tournament;
  if (status === "open")
    return starts_at
      ? t("cup.starts_at", { time: moment(starts_at) })
      : t("cup.started_by", { name: playerName(organiser) });
  if (status === "playing")
    return t("cup.round_of", { number: rounds.length || 1, count: planned_rounds ?? 1 });
  const cause = ending === "expired" && starts_at ? "overdue" : ending;
  const why = cause && cause !== "complete" && t(`cup.ending.${cause}`);
  const result = status === "finished" ? resultLine(tournament) : t("cup.cancelled");
  return [result, why].filter(Boolean).join(". ");
}

/** Says why the player at the top does not hold the title. @param {Api.Tournament} tournament */
export function leaderLine({ status, standings: [leader], winner }) {
  if (status !== "finished" || !leader || leader.player.id === winner?.id) return "";
  const why = leader.why_out ?? (leader.played === false ? "unplayed" : "voided");
  return t(`cup.leader.${why}`, { name: playerName(leader.player) });
}

const COLUMNS = /** @type {const} */ (["buchholz", "sonneborn_berger", "wins"]);

/** Tie-breaks come in quarters. @param {number} value */
const figure = (value) => number(value, value % 0.5 ? 2 : value % 1 ? 1 : 0);

/** @param {Api.Tournament} tournament @param {number} most rows; the reader's own is always there */
export function standingsTable({ standings, rounds, tie_breaks = [] }, most) {
  if (!standings.length) return h("p", { class: "empty" }, t("cup.nobody"));
  const hasBegun = rounds.length > 0;
  const columns = COLUMNS.filter((name) => hasBegun && tie_breaks.includes(name));

  /** @param {Api.Tournament["standings"][number]} standing */
  function row(standing) {
    const { rank, player, points, why_out, ahead_on } = standing;
    // Early on, most players differ only by their seeds.
    const isTold = ahead_on === "head_to_head" || (ahead_on === "seed" && rounds.length > 1);
    const notes = [why_out && t(`cup.out.${why_out}`), isTold && t(`cup.ahead_on.${ahead_on}`)];
    return h(
      "tr",
      { "data-mine": player.id === me()?.id },
      h("td", { class: "rank" }, h("span", { "data-rank": hasBegun && rank }, rank)),
      h(
        "th",
        { scope: "row", "data-guest": player.guest },
        h("a", { href: `/#/player/${player.id}`, "data-key": player.id }, playerName(player)),
        notes.map((note) => note && h("small", {}, ` · ${note}`)),
      ),
      h("td", { class: "score" }, hasBegun && figure(points)),
      columns.map((name) =>
        h("td", { class: "tie-break", "data-decides": name === ahead_on }, figure(standing[name])),
      ),
    );
  }

  /** @param {"points" | (typeof COLUMNS)[number]} name */
  const heading = (name) =>
    h("th", { scope: "col" }, h("abbr", { title: t(`cup.${name}`) }, t(`cup.${name}.short`)));
  const shown = standings.filter(({ rank, player }) => rank <= most || player.id === me()?.id);
  return h(
    "table",
    { class: "board standings", "aria-label": t("cup.standings") },
    hasBegun &&
      h("thead", {}, h("tr", {}, h("td"), h("td"), heading("points"), columns.map(heading))),
    h("tbody", {}, shown.map(row)),
  );
}

/** Says how the order is decided, and what the columns are. @param {Api.Tournament} tournament */
export function orderLine({ tie_breaks = [] }) {
  const order = tie_breaks.map((name) => t(`cup.${name}`)).join("; ");
  return t("cup.rules", { order });
}

/** @param {Api.Pairing} pairing @param {Api.Tournament["status"]} status */
function stateOf({ game, decided, winner, voided, disqualified, ending }, status) {
  if (!game) return "bye";
  if (voided) return "voided";
  if (disqualified) return "disqualified";
  if (!decided) return status === "cancelled" ? "cancelled" : "watch";
  if (ending && ending !== "complete") return ending;
  return winner ? "decided" : "tie";
}

/** @param {Api.Tournament} tournament @param {number} index
 * @param {(pairings: Api.Pairing[]) => Api.Pairing[]} choose those to show */
export function roundPanel(tournament, index, choose) {
  const names = new Map(tournament.standings.map(({ player }) => [player.id, playerName(player)]));

  /** @param {Api.Pairing} pairing */
  function row(pairing) {
    const { players, game, voided, totals } = pairing;
    const winner = voided ? null : pairing.winner;
    const state = stateOf(pairing, tournament.status);
    const isLosers = ["disqualified", "gave_up", "timed_out", "absent", "removed"].includes(state);
    const tag = h("span", { class: state === "watch" ? "tag urgent" : "tag" }, t(`cup.${state}`));
    // What only the loser did stands beside their name, so that it points at nobody else.
    const sides = players.map((id, seat) =>
      h(
        "span",
        { class: "side" },
        h(id === winner ? "strong" : "span", {}, names.get(id)),
        isLosers && id !== winner && tag,
        totals && h("span", { class: "total" }, number(totals[seat] ?? 0)),
      ),
    );
    const parts = [h("span", { class: "what" }, sides), !isLosers && tag];
    if (!game || state === "cancelled") return h("li", {}, h("div", { class: "row" }, parts));
    const href = `/#/game/${game}`;
    return h("li", {}, h("a", { class: "row", href, "data-key": game }, parts));
  }

  const isFinal = tournament.format === "knockout" && index + 1 === tournament.planned_rounds;
  return h(
    "section",
    { class: "round" },
    h("h2", { class: "minor" }, isFinal ? t("cup.final") : t("cup.round", { number: index + 1 })),
    h("ul", { class: "rows" }, choose(tournament.rounds[index] ?? []).map(row)),
  );
}
