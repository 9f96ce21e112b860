/** The language and theme switches that every page has. */

import { remember } from "../storage.js";
import { language, setLanguage, t } from "../text/language.js";
import { h, svg } from "./dom.js";

/** @param {() => void} redraw */
export function languageSwitch(redraw) {
  const other = language() === "bg" ? "en" : "bg";
  const onclick = () => {
    setLanguage(other);
    redraw();
  };
  const attributes = { class: "switch", lang: other, "data-key": "language", onclick };
  return h("button", attributes, { en: "English", bg: "Български" }[other]);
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
