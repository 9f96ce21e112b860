/** Who has risen on a best-card board since the day began. */

import { api, isAbort, serverNow } from "../api/client.js";
import { dayBefore, dayOf, endOf } from "../days.js";
import { number, t } from "../text/language.js";
import { fill, h, spoken } from "./dom.js";
import { isExpected } from "./notices.js";

const RETRY_MS = 10_000;

/** @param {number} rank @param {number | undefined} earlier */
function mark(rank, earlier) {
  if (earlier === undefined) return t("board.new_today");
  const count = earlier - rank;
  if (count <= 0) return null;
  return [
    h("span", { "aria-hidden": true }, `▲${number(count)}`),
    spoken(t("board.risen", { count })),
  ];
}

/**
 * Gives a function to call with each board once it is drawn, which fills in its `.rise` cells.
 * @param {HTMLElement} holder @param {AbortSignal} signal
 */
export function rises(holder, signal) {
  /** @type {Map<string, number | undefined>} */
  let earlier = new Map();
  let asking = new AbortController();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let again;
  signal.addEventListener("abort", () => {
    asking.abort();
    clearTimeout(again);
  });

  /** @param {Api.Board} board */
  function draw({ items }) {
    holder.querySelectorAll("td.rise").forEach((cell, index) => {
      const row = items[index];
      if (row && earlier.has(row.player.id)) fill(cell, mark(row.rank, earlier.get(row.player.id)));
    });
  }

  /** @param {Api.Board} board */
  async function update(board) {
    asking.abort();
    asking = new AbortController();
    clearTimeout(again);
    const today = dayOf(serverNow(), board.time_zone);
    const began = endOf(dayBefore(today), board.time_zone);
    const players = board.items.map(({ player }) => player.id);
    if (!players.length || (board.ends_at && Date.parse(board.ends_at) <= began)) return;
    draw(board);
    again = setTimeout(update, endOf(today, board.time_zone) + 1000 - serverNow(), board);
    try {
      const place = { at: new Date(began).toISOString(), players };
      const { items } = await api(asking.signal).board(board.rules, board.period, place);
      const ranks = new Map(items.map((row) => [row.player.id, row.rank]));
      earlier = new Map(players.map((player) => [player, ranks.get(player)]));
      draw(board);
    } catch (error) {
      if (isAbort(error)) return;
      if (!isExpected(error)) throw error;
      // The board itself is still right, and nobody stands by a wall to read a complaint.
      clearTimeout(again);
      again = setTimeout(update, RETRY_MS, board);
    }
  }

  return update;
}
