/** After the game: how much was luck, how much was skill, and where the points went. */

import { api } from "../api/client.js";
import { noteInAddress } from "../navigation.js";
import { lineChart } from "../parts/chart.js";
import { diceRow } from "../parts/dice.js";
import { fill, h } from "../parts/dom.js";
import { dropdown } from "../parts/form.js";
import { me } from "../state/session.js";
import { whyCoachWaits } from "../table/hint.js";
import { loadGame } from "../table/live-game.js";
import { moment, number, signed, t } from "../text/language.js";
import { rulesName } from "../text/rules.js";
import { advice, dotted, explain, marksOf, nameOf } from "../text/wording.js";

const DECISIONS_SHOWN = 3;
/** Anything cheaper would be shown as 0.0. */
const LEAST_COST = 0.05;

/** @param {import("../navigation.js").Visit} visit */
export async function reviewPage({ id, query, signal }) {
  const { game, events } = await loadGame(id, signal);
  const waiting = h("p", { class: "empty", role: "status" }, t("loading"));
  const body = h("div", { class: "stack" }, waiting);

  /** @param {Api.Analysis} analysis */
  async function show({ seats }) {
    // Only the game as it stood says whether a box would have been crossed off.
    const asked = seats
      .flatMap(costliest)
      .map(({ version }) => api(signal).game(id, { at: version - 1 }));
    const turns = new Map(
      (await Promise.all(asked)).map(({ version, turn }) => [version + 1, turn]),
    );
    const detail = h("div", { class: "stack" });
    /** @param {string} player */
    const choose = (player) => {
      const seat = seats.find((each) => each.player === player);
      if (seat) fill(detail, sum(seat), curve(seat, seats), decisions(game, seat, events, turns));
    };
    const wanted = query.get("seat") ?? me()?.id;
    const first = (seats.find((seat) => seat.player === wanted) ?? seats[0])?.player ?? "";
    choose(first);
    const picker = dropdown(
      "seat",
      t("board.player"),
      seats.map(({ player }) => [player, nameOf(player)]),
      first,
      (seat) => {
        noteInAddress({ seat });
        choose(seat);
      },
    );
    fill(body, seats.length > 1 && picker, detail);
  }

  // Not awaited: the coach may need a minute for its tables, and the page should say so.
  api(signal, (reason) => fill(waiting, whyCoachWaits(reason)))
    .analysis(id)
    .then(show)
    .catch((error) => fill(waiting, explain(error)));
  return h(
    "div",
    { class: "stack" },
    h(
      "div",
      { class: "section-title" },
      h(
        "div",
        { class: "heading" },
        h("h1", {}, t("review.title")),
        h("p", {}, dotted(rulesName(game.rules), marksOf(game), moment(game.created_at))),
      ),
      h("a", { href: `#/game/${id}` }, t("replay.to_table")),
    ),
    body,
  );
}

/** @param {Api.SeatAnalysis} seat */
const costliest = (seat) =>
  seat.decisions
    .filter(({ cost }) => cost >= LEAST_COST)
    .sort((a, b) => b.cost - a.cost)
    .slice(0, DECISIONS_SHOWN);

/** @param {Api.SeatAnalysis} seat */
function sum({ par, luck, mistakes, total }) {
  /** @param {"par" | "luck" | "mistakes" | "total"} name @param {string} value */
  const figure = (name, value) =>
    h(
      "div",
      { "data-figure": name },
      h("dt", {}, t(`review.${name}`)),
      h("dd", {}, value),
      h("dd", { class: "help" }, t(`review.${name}_help`)),
    );
  const addsUp = Math.abs(par + luck - mistakes - total) < 0.5;
  return h(
    "section",
    { class: "felt sum" },
    h(
      "dl",
      { class: "figures" },
      figure("par", number(par, 1)),
      figure("luck", signed(luck)),
      figure("mistakes", mistakes < LEAST_COST ? number(0) : signed(-mistakes)),
      figure("total", number(total)),
    ),
    !addsUp && h("p", { class: "help" }, t("review.unfinished")),
  );
}

/** @param {Api.SeatAnalysis} chosen @param {Api.SeatAnalysis[]} seats */
function curve(chosen, seats) {
  const lines = [chosen, ...seats.filter((seat) => seat !== chosen)].map((seat) => ({
    name: nameOf(seat.player),
    /** @type {import("../parts/chart.js").Point[]} */
    points: seat.curve.map(({ version, expected }) => ({ x: version, y: expected })),
  }));
  // A card that is done early stays level until the game's end.
  const end = Math.max(...lines.flatMap(({ points }) => points.map(({ x }) => x)));
  for (const { points } of lines) {
    const last = points.at(-1);
    if (last && last.x < end) points.push({ x: end, y: last.y });
  }
  for (const [index, { version, cost }] of costliest(chosen).entries()) {
    const point = lines[0]?.points.find(({ x }) => x >= version);
    if (point) Object.assign(point, { mark: String(index + 1), label: signed(-cost) });
  }
  const chart = lineChart({
    summary: t("review.chart", { par: number(chosen.par, 1), total: chosen.total }),
    lines,
    level: { name: t("review.par"), y: chosen.par },
    ends: [t("review.start"), t("review.end")],
  });
  return h("section", {}, h("h2", {}, t("review.curve")), h("div", { class: "panel" }, chart));
}

/** @param {Api.Game} game @param {Api.SeatAnalysis} seat @param {Api.Event[]} events
 * @param {Map<number, Api.Turn | null>} turns before each decision, by its version */
function decisions(game, seat, events, turns) {
  const cards = costliest(seat).map(({ version, dice, throws, played, best, cost }, index) => {
    const thrown = events.slice(0, version - 1).findLast((event) => event.type === "DiceRolled");
    const scored = events
      .slice(0, thrown?.version)
      .filter((event) => event.type === "BoxScored" && event.player === seat.player);
    return h(
      "li",
      { class: "panel decision" },
      h(
        "h3",
        {},
        h("span", { class: "badge" }, index + 1),
        t("review.when", { turn: scored.length + 1, number: throws }),
        h("b", {}, signed(-cost)),
      ),
      diceRow(dice, best.hold ?? []),
      h(
        "dl",
        {},
        h("dt", {}, t("review.played")),
        h("dd", {}, advice(played, turns.get(version) ?? null, game.rules)),
        h("dt", {}, t("review.best")),
        h("dd", {}, h("strong", {}, advice(best, turns.get(version) ?? null, game.rules))),
      ),
      h("a", { href: `#/replay/${game.id}?at=${thrown?.version ?? version}` }, t("review.see")),
    );
  });
  return h(
    "section",
    {},
    h("h2", {}, t("review.costliest")),
    cards.length
      ? h("ol", { class: "columns" }, cards)
      : h("p", { class: "empty" }, t("review.flawless")),
  );
}
