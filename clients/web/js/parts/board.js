/** A ranking as a table. */

import { CARDS, watchBoard } from "../api/boards.js";
import { follow, serverNow } from "../api/client.js";
import { me } from "../state/session.js";
import { day, locale, number, t } from "../text/language.js";
import { rulesName } from "../text/rules.js";
import { namedTitle, periodName, playerName } from "../text/wording.js";
import { diceRow } from "./dice.js";
import { fill, h, spoken } from "./dom.js";
import { rises } from "./rises.js";

const LONG_NAME = 16;

/** @typedef {Api.AnyBoard["items"][number]} Row */

/** @param {Row} row */
function scoreOf(row) {
  if ("rating" in row) return number(row.rating);
  // A named board's scores have up to three decimals.
  return row.score.toLocaleString(locale(), { maximumFractionDigits: 3, useGrouping: false });
}

/** @param {Api.AnyBoard} board */
function emptyText(board) {
  if (!("period" in board)) return t("rating.empty");
  if ("name" in board && board.stopped) return t("board.stopped");
  if ("name" in board) return t(board.building ? "board.building" : "board.nobody");
  if (board.at) return t("board.empty_then");
  const over = board.ends_at !== null && Date.parse(board.ends_at) < serverNow();
  return t(over ? "board.stayed_empty" : "board.empty");
}

/** @param {Api.AnyBoard} board */
const titleOf = (board) =>
  [
    "name" in board ? namedTitle(board) : rulesName(board.rules),
    "period" in board ? periodName(board.period) : t("boards.ratings"),
  ].join(", ");

/**
 * @param {Api.AnyBoard} board
 * @param {{dates?: boolean, risen?: boolean, isNew?: (row: Row) => boolean}} [options]
 */
export function boardTable(board, { dates, risen, isNew } = {}) {
  if (!board.items.length)
    return h("div", { class: "empty" }, diceRow([]), h("p", {}, emptyText(board)));
  const zone = dates && "time_zone" in board && board.time_zone;
  const headings = [
    t("board.rank"),
    t("board.player"),
    zone && t("board.date"),
    risen && t("board.rise"),
    t("period" in board ? "board.score" : "boards.ratings"),
  ];
  /** @param {Row} row */
  const line = (row) => {
    const { player } = row;
    const imported = "imported" in row && row.imported;
    const replay = !imported &&
      "game" in row && {
        href: `/#/replay/${row.game}`,
        title: t("replay.title"),
        "data-key": `${player.id} game`,
      };
    return h(
      "tr",
      { "data-mine": player.id === me()?.id, "data-new": isNew?.(row) },
      h("td", { class: "rank" }, h("span", { "data-rank": row.rank }, row.rank)),
      h(
        "th",
        { scope: "row", "data-guest": player.guest, "data-long": player.name.length > LONG_NAME },
        h("a", { href: `/#/player/${player.id}`, "data-key": player.id }, playerName(player)),
        imported && [" ", h("small", { class: "tag" }, t("board.imported"))],
      ),
      zone && "finished_at" in row && h("td", { class: "date" }, day(row.finished_at, zone)),
      risen && h("td", { class: "rise" }),
      h("td", { class: "score" }, replay ? h("a", replay, scoreOf(row)) : scoreOf(row)),
    );
  };
  return h(
    "table",
    { class: "board", "aria-label": titleOf(board) },
    "name" in board && board.stopped && h("caption", { class: "help" }, t("board.stopped")),
    "at" in board &&
      board.at &&
      h(
        "caption",
        { class: "help" },
        t("board.as_it_stood", { board: titleOf(board), day: day(board.at, board.time_zone) }),
      ),
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        headings.map((text) => text && h("th", { scope: "col" }, spoken(text))),
      ),
    ),
    h("tbody", {}, board.items.map(line)),
  );
}

/**
 * A board that keeps itself up to date, and lights up the rows that have just come in.
 * @param {import("../api/boards.js").Which} which
 * @param {{limit: number, risen?: boolean, onBoard?: (board: Api.AnyBoard) => void}} options
 * @param {AbortSignal} signal
 */
export function liveBoard(which, { limit, risen, onBoard }, signal) {
  const { kind, rules, period } = which;
  const holder = h(
    "div",
    { class: "live-board", "data-board": `${rules}/${kind === CARDS ? period : kind}` },
    h("p", { class: "empty" }, t("loading")),
  );
  /** @param {Row} row */
  const keyOf = (row) => `${row.player.id} ${"game" in row && row.game} ${scoreOf(row)}`;
  /** @type {string[] | undefined} */
  let before;
  const showRises = risen && kind === CARDS ? rises(holder, signal) : null;
  /** @param {Api.AnyBoard} board */
  const show = (board) => {
    const isNew = (/** @type {Row} */ row) => before?.includes(keyOf(row)) === false;
    fill(holder, boardTable(board, { risen: Boolean(showRises), isNew }));
    if ("rules" in board && "period" in board) showRises?.(board);
    before = board.items.map(keyOf);
    onBoard?.(board);
  };
  follow(watchBoard(which, limit, signal), show);
  return holder;
}
