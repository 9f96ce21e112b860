import { api, read } from "../api/client.js";
import { onRenamed } from "../state/players.js";
import { t, translations } from "../text/language.js";
import { fill, h } from "./dom.js";
import { actionButton, complain } from "./notices.js";

const TYPING_PAUSE_MS = 200;

/**
 * A box that finds players by the start of any word of their name.
 * @param {(player: Api.Player) => HTMLElement | null} draw null leaves a player out
 * @param {AbortSignal} signal
 * @param {{typed?: string, onSearch?: (typed: string) => void}} [memory]
 */
export function playerSearch(draw, signal, { typed = "", onSearch } = {}) {
  const input = h("input", { id: "search", type: "search", autocomplete: "off", maxlength: 256 });
  const count = h("p", { class: "help", role: "status" });
  const found = h("ul", { class: "found" });
  let typing = 0;

  /** @param {Api.Player[]} [above] @param {string} [cursor] */
  async function search(above, cursor = "") {
    const asked = input.value;
    const name = asked.trim();
    /** @type {[Api.Page<Api.Player>, Api.Player[]]} */
    const [{ items, next }, first] = await Promise.all([
      name
        ? read(`/v1/players?${new URLSearchParams({ name, cursor, limit: "10" })}`, signal)
        : { items: [], next: null },
      above ?? botsCalled(name, signal),
    ]);
    if (asked !== input.value || signal.aborted) return;
    onSearch?.(name);
    const players = [...new Map([...first, ...items].map((one) => [one.id, one])).values()];
    const matches = players.map(draw).filter(Boolean);
    const more =
      next &&
      actionButton(t("search.more"), () => search(players, next), { class: "button quiet" });
    fill(
      found,
      [...matches, more].map((each) => each && h("li", {}, each)),
    );
    const outcome = next ? "search.first" : matches.length ? "search.found" : "search.none";
    count.textContent = name && t(outcome, { count: matches.length });
  }

  input.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(() => search().catch(complain), TYPING_PAUSE_MS);
  });
  // Inside a form, Enter would send it.
  input.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  onRenamed(() => input.value && search().catch(complain), signal);
  input.value = typed;
  if (typed) search().catch(complain);
  return h(
    "div",
    { class: "field" },
    h("label", { for: "search" }, t("search.label")),
    input,
    count,
    found,
  );
}

/** @type {Api.Bot[] | undefined} */
let bots;

/** The server knows only their English names. @param {string} typed @param {AbortSignal} signal */
async function botsCalled(typed, signal) {
  if (!typed) return [];
  bots ??= await api(signal).bots();
  const start = ` ${typed.toLowerCase().replace(/\s+/g, " ")}`;
  return bots
    .filter(({ id }) =>
      translations(`name.${id}`).some((name) => ` ${name.toLowerCase()}`.includes(start)),
    )
    .map(({ id, name }) => ({ id, name, guest: false, bot: true }));
}
