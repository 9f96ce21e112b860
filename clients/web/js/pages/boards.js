/** Any board in full, and the way to any player. The address keeps the reader's place. */

import { CARDS, readBoard, watchBoard } from "../api/boards.js";
import { ruleSets } from "../api/catalogue.js";
import { follow } from "../api/client.js";
import { endOf } from "../days.js";
import { noteInAddress } from "../navigation.js";
import { boardTable } from "../parts/board.js";
import { boardChoice } from "../parts/board-choice.js";
import { fill, h } from "../parts/dom.js";
import { dateField, rulesDropdown } from "../parts/form.js";
import { liveMark } from "../parts/live-mark.js";
import { actionButton, complain, notify } from "../parts/notices.js";
import { playerSearch } from "../parts/player-search.js";
import { connection } from "../state/connection.js";
import { me } from "../state/session.js";
import { t } from "../text/language.js";
import { playerName } from "../text/wording.js";
import { dayNamed, periodNamed, rulesNamed } from "../typed.js";

const ROWS = 25;
/** What one request gives. Rows from two could repeat or skip a rank. */
const MOST_ROWS = 100;
/** Only a board's top is pushed. */
const POLL_MS = 3000;

/** @param {import("../navigation.js").Visit} visit */
export async function boardsPage({ query, signal }) {
  const sets = await ruleSets(signal);
  const whole = (/** @type {string} */ name) =>
    Math.min(Math.trunc(Number(query.get(name))) || 0, 1e9);
  let place = {
    kind: query.get("board") ?? CARDS,
    rules: rulesNamed(query.get("rules"), sets)[0] ?? sets[0]?.id ?? "",
    period: periodNamed(query.get("period")),
    date: dayNamed(query.get("date")),
    from: Math.max(whole("from"), 1),
    rows: Math.min(Math.max(whole("rows"), ROWS), MOST_ROWS),
  };
  let searched = query.get("name") ?? "";
  /** @param {Partial<typeof place>} change */
  const choose = (change) => show({ ...change, from: 1, rows: ROWS }).catch(complain);
  const menus = h("div", { class: "menus" });
  // It is drawn once, so that a date that is being typed is not lost.
  const asOf = dateField("date", t("board.as_of"), place.date, (date) => choose({ date }));
  const filters = h("div", { class: "filters" }, menus, asOf);
  const above = h("div", { class: "actions" });
  const holder = h("div", { class: "panel" });
  const below = h("div", { class: "actions" });
  const mark = liveMark(signal);
  let showing = new AbortController();
  let drawn = "";
  /** The moment that a past board is shown at. @type {string | undefined} */
  let at;
  signal.addEventListener("abort", () => showing.abort());

  function noteWhere() {
    const { kind, rules, period, date, from, rows } = place;
    const extent = { from: from > 1 ? String(from) : "", rows: rows > ROWS ? String(rows) : "" };
    const which = kind === CARDS ? { board: "", date } : { board: kind, date: "" };
    noteInAddress({ ...which, rules, period, ...extent, name: searched });
  }

  /** Whatever was loading for the place before is dropped.
   * @param {Partial<typeof place>} change @returns {Promise<void>} */
  async function show(change) {
    signal.throwIfAborted();
    showing.abort();
    showing = new AbortController();
    const until = showing.signal;
    place = { ...place, ...change };
    const { rules, from, rows } = place;
    noteWhere();
    // The rows of another board must not stand under this one's name.
    if (change.kind || change.rules || change.period || "date" in change) {
      drawn = "";
      fill(holder, h("p", { class: "empty" }, t("loading")));
      fill(above);
      fill(below);
    }
    const choice = await boardChoice(place.kind, place.period, [rules], until);
    place = { ...place, kind: choice.kind, period: choice.period };
    noteWhere();
    const isPast = place.kind === CARDS && place.date;
    at = isPast ? new Date(endOf(place.date, choice.timeZone)).toISOString() : undefined;
    const load = () => readBoard(place, { limit: rows, fromRank: from, at }, until);
    const board = await load();
    if (!board.items.length && from > 1) return show({ from: 1 });
    drawFilters(choice);
    draw(board);
    if (isPast) return;
    if (from === 1) follow(watchBoard(place, rows, until), draw);
    else poll(load, until).catch(complain);
  }

  /** @param {() => Promise<Api.AnyBoard>} load @param {AbortSignal} until */
  async function poll(load, until) {
    while (!until.aborted) {
      await new Promise((resume) => setTimeout(resume, POLL_MS));
      if (!document.hidden && connection() !== "lost") draw(await load());
    }
  }

  const wall = h("a", { href: "/dashboard" }, t("dashboard.title"));

  /** @param {Awaited<ReturnType<typeof boardChoice>>} choice */
  function drawFilters(choice) {
    wall.href = choice.kind === CARDS ? "/dashboard" : `/dashboard?board=${choice.kind}`;
    asOf.hidden = choice.kind !== CARDS;
    fill(
      menus,
      choice.kindField((kind) => choose({ kind })),
      choice.hasRules && rulesDropdown(sets, place.rules, (rules) => choose({ rules })),
      choice.periodField((period) => choose({ period })),
    );
  }

  /** @param {Api.AnyBoard} board */
  function draw(board) {
    // Drawing it again for nothing could swallow a click.
    const text = JSON.stringify(board);
    if (text === drawn) return;
    drawn = text;
    const { previous, next, items, total } = board;
    const hidesMe =
      me() && total > items.length && !items.some((row) => row.player.id === me()?.id);
    fill(holder, boardTable(board, { dates: true }));
    fill(
      above,
      previous && actionButton(t("board.higher"), showHigher),
      previous && actionButton(t("board.top"), () => show({ from: 1, rows: ROWS })),
    );
    fill(
      below,
      next && actionButton(t("more"), showLower),
      hidesMe && actionButton(t("board.find_me"), findMe),
      h("span", { class: "help" }, t("board.players", { count: total })),
      !at && mark,
    );
  }

  function showHigher() {
    const from = Math.max(place.from - ROWS, 1);
    return extend({ from, rows: Math.min(place.rows + place.from - from, MOST_ROWS) }, "first");
  }

  function showLower() {
    const rows = Math.min(place.rows + ROWS, MOST_ROWS);
    return extend({ from: place.from + place.rows + ROWS - rows, rows }, "last");
  }

  /** Rows come at one end and may go at the other, so the row at that end is held in its place.
   * @param {Partial<typeof place>} change @param {"first" | "last"} end */
  async function extend(change, end) {
    const key = holder.querySelector(`tbody tr:${end}-child th a`)?.getAttribute("data-key");
    const top = () => holder.querySelector(`[data-key="${key}"]`)?.getBoundingClientRect().top;
    const before = top();
    await show(change);
    const after = top();
    if (before !== undefined && after !== undefined) scrollBy(0, after - before);
  }

  async function findMe() {
    const around = { limit: ROWS, around: me()?.id, at };
    const { items } = await readBoard(place, around, showing.signal);
    if (!items.some((row) => row.player.id === me()?.id)) return notify(t("board.not_on_it"));
    await show({ from: items[0]?.rank ?? 1, rows: ROWS });
    const row = holder.querySelector("[data-mine] a");
    if (row instanceof HTMLElement) row.focus();
  }

  await show({});
  const profileLink = (/** @type {Api.Player} */ player) =>
    h("a", { class: "chip", href: `#/player/${player.id}` }, playerName(player));
  /** @param {string} typed */
  const onSearch = (typed) => {
    searched = typed;
    noteWhere();
  };
  return h(
    "div",
    { class: "stack medium" },
    h(
      "div",
      { class: "section-title" },
      h("h1", {}, t("nav.boards")),
      h("a", { href: "#/champions" }, t("champions.title")),
      wall,
    ),
    h("section", { class: "flow" }, filters, above, holder, below),
    playerSearch(profileLink, signal, { typed: searched, onSearch }),
  );
}
