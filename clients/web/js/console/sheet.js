/** The console's lists, as tables. */

import { fill, h } from "../parts/dom.js";
import { actionButton } from "../parts/notices.js";
import { t } from "../text/language.js";
import { get } from "./admin.js";
import { say } from "./texts.js";

/** @typedef {(import("../parts/dom.js").Child | import("../parts/dom.js").Child[])[]} Cells */

const EMPTY_PAGES_SKIPPED = 10;

/** @param {string} label @param {string[]} headings @param {Cells[]} rows */
export function sheet(label, headings, rows) {
  if (!rows.length) return h("p", { class: "empty" }, say("empty"));
  const head = h(
    "tr",
    {},
    headings.map((text) => h("th", { scope: "col" }, text)),
  );
  const body = rows.map((cells) =>
    h(
      "tr",
      {},
      cells.map((cell) => h("td", {}, cell)),
    ),
  );
  return h(
    "div",
    { class: "panel sheet-holder", role: "region", tabindex: 0, "aria-label": label },
    h("table", {}, h("thead", {}, head), h("tbody", {}, body)),
  );
}

/**
 * @template Item
 * @param {string} path with a query @param {string} label @param {string[]} headings
 * @param {(item: Item) => Cells} cellsOf @param {AbortSignal} signal
 */
export async function pagedSheet(path, label, headings, cellsOf, signal) {
  const holder = h("div", { class: "paged" });
  /** @type {Cells[]} */
  const rows = [];
  /** @type {string | null} */
  let cursor = "";
  async function load() {
    const before = rows.length;
    for (let n = 0; n < EMPTY_PAGES_SKIPPED && cursor !== null && rows.length === before; n++) {
      /** @type {Api.Page<Item>} */
      const page = await get(`${path}&cursor=${encodeURIComponent(cursor)}`, signal);
      rows.push(...page.items.map(cellsOf));
      cursor = page.next;
    }
    fill(holder, sheet(label, headings, rows), cursor !== null && actionButton(t("more"), load));
  }
  await load();
  return holder;
}

/** @param {Pick<Api.Player, "id" | "name">} player */
export const playerLink = ({ id, name }) => h("a", { href: `#/player/${id}` }, h("bdi", {}, name));
