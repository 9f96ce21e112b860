import { read } from "../api/http.js";
import { t } from "../text/language.js";
import { fill, h } from "./dom.js";
import { complain } from "./notices.js";

const TYPING_PAUSE_MS = 200;

/**
 * A box that finds players by the start of any word of their name.
 * @param {(player: Api.Profile) => HTMLElement | null} draw null leaves a player out
 * @param {AbortSignal} signal
 */
export function playerSearch(draw, signal) {
  const input = h("input", { id: "search", type: "search", autocomplete: "off", maxlength: 256 });
  const count = h("p", { class: "help", role: "status" });
  const found = h("ul", { class: "found" });
  let typing = 0;

  async function search() {
    const typed = input.value;
    const name = encodeURIComponent(typed.trim());
    /** @type {{items: Api.Profile[]}} */
    const { items } = name
      ? await read(`/v1/players?name=${name}&limit=10`, signal)
      : { items: [] };
    if (typed !== input.value) return;
    const matches = items.map(draw).filter(Boolean);
    fill(
      found,
      matches.map((match) => h("li", {}, match)),
    );
    const outcome = matches.length
      ? t("search.found", { count: matches.length })
      : t("search.none");
    count.textContent = name ? outcome : "";
  }

  input.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(() => search().catch(complain), TYPING_PAUSE_MS);
  });
  // Inside a form, Enter would send it.
  input.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  return h(
    "div",
    { class: "field" },
    h("label", { for: "search" }, t("search.label")),
    input,
    count,
    found,
  );
}
