/** The cards of everyone at the table, side by side. */

import { die } from "../parts/dice.js";
import { h, spoken } from "../parts/dom.js";
import { me } from "../state/session.js";
import { t } from "../text/language.js";
import { boxRule, localName } from "../text/rules.js";
import { nameOf } from "../text/wording.js";

/** The letters of one word that fit a seat's column on a phone, by the number of seats. */
const LETTERS_THAT_FIT = [0, 11, 9, 8, 7];

/**
 * @param {Api.Game} game @param {Api.Rules} rules
 * @param {object} [options]
 * @param {(box: string, points: number) => void} [options.onScore] makes the open boxes buttons
 * @param {Api.Event} [options.latest] the move to point out
 * @param {string | null} [options.advised] the box that a hint suggests
 */
export function scorecard(game, rules, { onScore, latest, advised } = {}) {
  const { turn, seats } = game;
  const onTurn = (/** @type {Api.Seat} */ seat) => seat.player === turn?.player;
  const isMine = (/** @type {Api.Seat} */ seat) => seats.length > 1 && seat.player === me()?.id;

  /** @param {Api.Seat} seat @param {Api.BoxRule} rule */
  function entry(seat, rule) {
    const box = rule.id;
    const filled = seat.card[box];
    if (filled !== undefined) {
      const fresh =
        latest?.type === "BoxScored" && latest.box === box && latest.player === seat.player;
      const shown = filled || [h("span", { class: "crossed" }), spoken(t("card.crossed_off"))];
      return h("span", { class: "filled", "data-latest": fresh }, shown);
    }
    const points = onTurn(seat) ? turn?.options[box] : undefined;
    if (points === undefined || !onScore) return null;
    const label = t(points ? "card.score" : "card.cross_off", {
      box: localName(rule),
      count: points,
    });
    return h(
      "button",
      {
        class: points ? "option" : "option zero",
        "aria-label": label,
        "data-key": box,
        "data-advised": box === advised,
        onclick: () => onScore(box, points),
      },
      points,
    );
  }

  /**
   * @param {string} id @param {import("../parts/dom.js").Child[]} heading
   * @param {(seat: Api.Seat) => import("../parts/dom.js").Child} cell
   */
  const row = (id, heading, cell) =>
    h(
      "tr",
      { "data-row": id },
      h("th", { scope: "row" }, h("span", { class: "box" }, heading)),
      seats.map((seat) =>
        h("td", { "data-turn": onTurn(seat), "data-mine": isMine(seat) }, cell(seat)),
      ),
    );

  /** @param {Api.BoxRule} box */
  const boxRow = (box) => {
    const goesWithoutSaying = box.face && box.points === "matched" && !box.plus;
    const rule = !goesWithoutSaying && h("small", {}, boxRule(box));
    const heading = [box.face !== null && die(box.face), localName(box), rule];
    return row(box.id, heading, (seat) => entry(seat, box));
  };

  const bonus = { bonus: rules.upper_bonus, target: rules.upper_target };
  const bonusRow = row(
    "bonus",
    [t("card.bonus"), h("small", {}, t("card.bonus_rule", bonus))],
    (seat) =>
      seat.upper_bonus
        ? h("span", { class: "earned" }, `+${seat.upper_bonus}`)
        : h("span", { class: "progress" }, `${seat.upper_total} / ${rules.upper_target}`),
  );
  const extraRow = row("extra", [t("card.extra")], ({ extra_bonus }) =>
    extra_bonus ? h("span", { class: "earned" }, `+${extra_bonus}`) : null,
  );

  /** @param {Api.Seat} seat */
  const seatHeading = (seat) =>
    h(
      "th",
      { scope: "col", "data-turn": onTurn(seat), "data-mine": isMine(seat) },
      h("a", { href: `#/player/${seat.player}`, "data-key": seat.player }, nameOf(seat.player)),
      isMine(seat) && h("small", { class: "you" }, t("card.you")),
      seat.forfeited && h("small", {}, t("card.forfeited")),
      seat.disqualified
        ? h("small", {}, t("card.disqualified"))
        : seat.result === "win" && h("small", { class: "earned" }, t("card.winner")),
    );

  const words = seats.flatMap(({ player }) => nameOf(player).split(" "));
  const hasLongWord = words.some(({ length }) => length > (LETTERS_THAT_FIT[seats.length] ?? 0));

  return h(
    "table",
    { class: "scorecard", "aria-label": t("card.title"), "data-seats": seats.length },
    h(
      "thead",
      { "data-stepped": hasLongWord },
      h("tr", {}, h("th", { scope: "col" }, t("card.box")), seats.map(seatHeading)),
    ),
    h(
      "tbody",
      {},
      rules.card.filter(({ face }) => face).map(boxRow),
      rules.upper_bonus > 0 && bonusRow,
    ),
    h(
      "tbody",
      {},
      rules.card.filter(({ face }) => !face).map(boxRow),
      seats.some((seat) => seat.extra_bonus) && extraRow,
    ),
    h(
      "tfoot",
      {},
      row("total", [t("card.total")], (seat) => seat.total),
    ),
  );
}
