/** The chosen language: its texts, numbers and dates. */

import { site } from "../api/catalogue.js";
import { read } from "../api/client.js";
import { recall, remember } from "../storage.js";

/** @typedef {keyof typeof import("../../../../shared/fivefold/site/languages/en.json")} Key */
/** @typedef {Record<string, string | Record<string, string>>} Texts */
/** @typedef {{code: string, name: string, direction: string}} Language */

/** @type {Language[]} */
let offered = [];
/** @type {Map<string, Texts>} */
const loaded = new Map();
let current = "en";

export const languages = () => offered;
export const language = () => current;
/** The second is for a language that the browser does not know. */
export const locale = (code = current) => (code === "en" ? ["en-GB"] : [code, "en-GB"]);

/** Loads the language that the reader wants. A page awaits this before it draws anything. */
export async function loadLanguage() {
  [offered] = await Promise.all([read("/static/languages.json"), load("en")]);
  const wishes = [
    new URLSearchParams(location.search.toLowerCase()).get("lang"),
    recall("language"),
    ...navigator.languages,
  ];
  const code = wishes.map(nearest).find(Boolean) ?? offered[0]?.code ?? "en";
  await Promise.all((offered.length > 2 ? [{ code }] : offered).map((one) => load(one.code)));
  use(code);
}

/** Of `pt-BR`, that is itself, or else `pt`, or else `pt-PT`. @param {unknown} wish */
function nearest(wish) {
  const parts = String(wish).trim().toLowerCase().split(/[-_]/);
  const codes = offered.map(({ code }) => code);
  const shorter = parts.map((_, cut) => parts.slice(0, parts.length - cut).join("-"));
  return (
    shorter.map((tag) => codes.find((code) => code.toLowerCase() === tag)).find(Boolean) ??
    codes.find((code) => code.split("-")[0] === parts[0])
  );
}

/** @param {string} code */
async function load(code) {
  if (!loaded.has(code)) loaded.set(code, await read(`/static/languages/${code}.json`));
}

/** @param {string} code */
function use(code) {
  current = document.documentElement.lang = code;
  document.dir = offered.find((one) => one.code === code)?.direction ?? "ltr";
}

let latestChoice = "";

/** @param {string} code */
export async function setLanguage(code) {
  latestChoice = code;
  remember("language", code);
  await load(code);
  if (code === latestChoice) use(code);
}

/**
 * Gives a text with its `{blanks}` filled. A text with plural forms goes by `count`.
 * @param {Key} key @param {Record<string, string | number>} [blanks]
 */
export function t(key, blanks = {}) {
  const code = loaded.get(current)?.[key] ? current : "en";
  const entry = loaded.get(code)?.[key] ?? key;
  const form = () => new Intl.PluralRules(locale(code)).select(Number(blanks.count));
  const text = typeof entry === "string" ? entry : (entry[form()] ?? entry.other ?? key);
  const filled = text.replace(/\{(\w+)\}/g, (_, name) => {
    const value = name === "site" ? site().name : (blanks[name] ?? "");
    return typeof value === "number" ? number(value) : isolated(value);
  });
  return code === current ? filled : isolated(filled);
}

/** On a right-to-left page, Latin words would drag the digits and signs beside them out of order.
 * @param {string} text */
const isolated = (text) => (document.dir === "rtl" ? `\u2068${text}\u2069` : text);

/**
 * Gives the name of a rule set, a box or a board. Where it has none of its own in this language,
 * the language's file may have a label for its English one. An owner may reword a shipped name.
 * @param {string} english @param {Record<string, string>} names
 */
export function label(english, names) {
  const key = `label.${english
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.join("_")}`;
  const code = current.toLowerCase();
  const own = code === "en" ? undefined : (names[code] ?? names[code.replace(/-.*/, "")]);
  return String(loaded.get(current)?.[own ? `reworded.${own}` : key] ?? own ?? english);
}

/** For keys made from the server's ids, which a newer server may add to.
 * @param {string} key @returns {key is Key} */
export const hasText = (key) => Object.hasOwn(loaded.get("en") ?? {}, key);

/** A text in every language that is loaded, for finding what people type. @param {string} key */
export const translations = (key) =>
  [...loaded.values()].flatMap((texts) => (texts[key] ? [String(texts[key])] : []));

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
