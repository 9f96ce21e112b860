/** The chosen language: its texts, numbers and dates. */

import { recall, remember } from "../storage.js";
import { bg } from "./bg.js";
import { en } from "./en.js";

/** @typedef {keyof typeof en} Key */
/** @typedef {"en" | "bg"} Language */

const TEXTS = { en, bg };
const LOCALES = { en: "en-GB", bg: "bg-BG" };

const wishes = [
  new URLSearchParams(location.search.toLowerCase()).get("lang"),
  recall("language"),
  ...navigator.languages,
].map((tag) => String(tag).trim().toLowerCase().split(/[-_]/)[0]);
/** @type {Language} */
let current = wishes.find((wish) => wish === "en" || wish === "bg") ?? "en";
document.documentElement.lang = current;

export const language = () => current;
export const locale = () => LOCALES[current];

/** @param {Language} chosen */
export function setLanguage(chosen) {
  current = document.documentElement.lang = chosen;
  remember("language", chosen);
}

/**
 * Gives a text with its `{blanks}` filled. A text with plural forms goes by `count`.
 * @template {string} K
 * @param {Record<Language, Record<K, string | {one: string, other: string}>>} texts
 * @returns {(key: K, blanks?: Record<string, string | number>) => string}
 */
export const translator =
  (texts) =>
  (key, blanks = {}) => {
    /** @type {string | {one: string, other: string}} */
    const entry = texts[current][key];
    const one = () => new Intl.PluralRules(locale()).select(Number(blanks.count)) === "one";
    const text = typeof entry === "string" ? entry : entry[one() ? "one" : "other"];
    return text.replace(/\{(\w+)\}/g, (_, name) => {
      const value = blanks[name] ?? "";
      return typeof value === "number" ? number(value) : value;
    });
  };

export const t = translator(TEXTS);

/** For keys made from the server's ids, which a newer server may add to.
 * @param {string} key @returns {key is Key} */
export const hasText = (key) => Object.hasOwn(en, key);

/** A text in every language, for finding what people type. @param {string} key */
export const translations = (key) =>
  hasText(key) ? Object.values(TEXTS).map((texts) => String(texts[key])) : [];

/** @param {number} value */
export const number = (value, decimals = 0) =>
  value.toLocaleString(locale(), {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  });

/** @param {number} value */
export const signed = (value) => (value <= -0.05 ? "−" : "+") + number(Math.abs(value), 1);

/** @param {string[]} items */
export const list = (items) => new Intl.ListFormat(locale()).format(items);

/** @param {string} time @param {string} [timeZone] */
export const day = (time, timeZone) =>
  new Date(time).toLocaleDateString(locale(), { dateStyle: "medium", timeZone });

/** @param {string} time */
export const moment = (time) =>
  new Date(time).toLocaleString(locale(), { dateStyle: "medium", timeStyle: "short" });

const UNITS = Object.entries({ day: 86_400, hour: 3600, minute: 60, second: 1 });

/** In its largest unit and the next, to the nearest of those. @param {number} seconds */
export function duration(seconds) {
  const largest = UNITS.findIndex(([, size]) => seconds >= size);
  const step = UNITS[largest + 1]?.[1] ?? 1;
  let rest = largest < 0 ? 1 : Math.round(seconds / step) * step;
  const parts = UNITS.flatMap(([unit, size]) => {
    const count = Math.floor(rest / size);
    rest %= size;
    return count
      ? [count.toLocaleString(locale(), { style: "unit", unit, unitDisplay: "long" })]
      : [];
  });
  return parts.join(" ");
}
