import { read } from "../api/client.js";
import { keepPlace, keptPlace } from "../navigation.js";
import { t } from "../text/language.js";
import { h } from "./dom.js";
import { actionButton } from "./notices.js";

/**
 * A list from the API, with a button for its next page. Coming back to it opens as many.
 * @template Item
 * @param {string} path with a query
 * @param {(items: Item[]) => HTMLElement[] | Promise<HTMLElement[]>} draw makes the `li`s
 * @param {string} whenEmpty @param {AbortSignal} signal
 */
export async function pagedList(path, draw, whenEmpty, signal) {
  const list = h("ul", { class: "rows", tabindex: -1 });
  let [cursor, pages] = ["", 0];
  const more = actionButton(t("more"), async () => {
    await load();
    keepPlace(path, pages);
    if (more.hidden) list.focus({ preventScroll: true });
  });
  async function load() {
    /** @type {Api.Page<Item>} */
    const page = await read(path + cursor, signal);
    list.append(...(await draw(page.items)));
    cursor = `&cursor=${encodeURIComponent(page.next ?? "")}`;
    more.hidden = !page.next;
    pages++;
  }
  do await load();
  while (pages < keptPlace(path) && !more.hidden);
  if (!list.children.length && more.hidden) return h("p", { class: "empty" }, whenEmpty);
  return h("div", { class: "paged" }, list, more);
}
