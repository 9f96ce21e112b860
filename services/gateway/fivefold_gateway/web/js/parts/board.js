/** A ranking as a table. */

import { api, follow, serverNow } from "../api/client.js";
import { me } from "../state/session.js";
import { day, t } from "../text/language.js";
import { periodName, playerName, rulesName } from "../text/wording.js";
import { diceRow } from "./dice.js";
import { fill, h, spoken } from "./dom.js";

const LONG_NAME = 16;

/**
 * @param {Api.Board} board
 * @param {{dates?: boolean, isNew?: (row: Api.Row) => boolean}} [options]
 */
export function boardTable(board, { dates, isNew } = {}) {
  if (!board.items.length) {
    const over = board.ends_at !== null && Date.parse(board.ends_at) < serverNow();
    const text = t(over ? "board.stayed_empty" : "board.empty");
    return h("div", { class: "empty" }, diceRow([]), h("p", {}, text));
  }
  const headings = [t("board.rank"), t("board.player"), dates && t("board.date"), t("board.score")];
  /** @param {Api.Row} row */
  const line = (row) => {
    const { player, score, game } = row;
    const replay = {
      href: `/#/replay/${game}`,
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
      ),
      dates && h("td", { class: "date" }, day(row.finished_at, board.time_zone)),
      h("td", { class: "score" }, h("a", replay, score)),
    );
  };
  return h(
    "table",
    { class: "board", "aria-label": `${rulesName(board.rules)}, ${periodName(board.period)}` },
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
 * @param {string} name such as `general/current`
 * @param {{limit: number, onBoard?: (board: Api.Board) => void}} options
 * @param {AbortSignal} signal
 */
export function liveBoard(name, { limit, onBoard }, signal) {
  const holder = h(
    "div",
    { class: "live-board", "data-board": name },
    h("p", { class: "empty" }, t("loading")),
  );
  /** @type {Api.Row[] | undefined} */
  let before;
  /** @param {Api.Row} row */
  const isNew = (row) =>
    before?.every((old) => old.game !== row.game || old.player.id !== row.player.id) ?? false;
  /** @param {Api.Board} board */
  const show = (board) => {
    fill(holder, boardTable(board, { isNew }));
    before = board.items;
    onBoard?.(board);
  };
  const [rules = "", period] = name.split("/");
  follow(api(signal).watchBoard(rules, period, { limit }), show);
  return holder;
}
