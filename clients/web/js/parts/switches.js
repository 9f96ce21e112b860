/** The language and theme switches that every page has. */

import { remember } from "../storage.js";
import { language, languages, setLanguage, t } from "../text/language.js";
import { h, svg } from "./dom.js";

/** A button for the other of two languages, or a menu of more. @param {() => void} redraw */
export function languageSwitch(redraw) {
  const choose = (/** @type {string} */ code) => setLanguage(code).then(redraw);
  const attributes = { class: "switch", "data-key": "language" };
  const [other, third] = languages().filter(({ code }) => code !== language());
  if (!other) return null;
  if (!third) {
    const onclick = () => choose(other.code);
    return h("button", { ...attributes, lang: other.code, onclick }, other.name);
  }
  const menu = h(
    "select",
    { ...attributes, "aria-label": t("nav.language") },
    languages().map(({ code, name }) =>
      h("option", { value: code, lang: code, selected: code === language() }, name),
    ),
  );
  menu.addEventListener("change", () => choose(menu.value));
  return menu;
}

export function themeSwitch() {
  const root = document.documentElement;
  const isDark = () =>
    root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
  const onclick = () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    remember("theme", root.dataset.theme);
    button.setAttribute("aria-pressed", String(isDark()));
  };
  const label = t("theme.dark");
  const button = h(
    "button",
    {
      class: "switch",
      "aria-label": label,
      title: label,
      "aria-pressed": isDark(),
      "data-key": "theme",
      onclick,
    },
    svg(
      "svg",
      { viewBox: "0 0 20 20", "aria-hidden": true },
      svg("circle", {
        cx: 10,
        cy: 10,
        r: 8,
        fill: "none",
        stroke: "currentColor",
        "stroke-width": 1.8,
      }),
      svg("path", { d: "M10 2a8 8 0 0 1 0 16z", fill: "currentColor" }),
    ),
  );
  return button;
}
