/** Settings in an address, as people type them. */

/** @param {string} text */
const loose = (text) =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "");

/** The ids of sets typed by id or by name, in the order given.
 * @param {string | null} typed @param {Api.Rules[]} sets */
export function rulesNamed(typed, sets) {
  /** @param {string} text */
  const find = (text) =>
    sets.find(({ id }) => id === text) ??
    sets.find(({ id, names }) => [id, ...Object.values(names)].map(loose).includes(loose(text)));
  const parts = (typed ?? "").split(/[,;]/).filter(loose);
  return [...new Set(parts.flatMap((text) => find(text)?.id ?? []))];
}

/** A kind of board, or else the first. @param {string | null} typed @param {string[]} known */
export const kindNamed = (typed, known) =>
  known.find((id) => loose(id) === loose(typed ?? "")) ?? known[0] ?? "";

/** A day such as `2026-12-24`, or else nothing. @param {string | null} typed */
export function dayNamed(typed) {
  const [, ...parts] = /^([2-8]\d{3})[-/.](\d\d?)[-/.](\d\d?)$/.exec(typed?.trim() ?? "") ?? [];
  const day = parts.map((part) => part.padStart(2, "0")).join("-");
  return day && new Date(day).toJSON()?.startsWith(day) ? day : "";
}

/** @param {string | null} typed */
export function periodNamed(typed) {
  const text = typed?.trim() ?? "";
  const named = ["all-time", "today", "this-week"].find((name) => loose(name) === loose(text));
  if (named || /^2\d{3}-(W[0-5]\d|[01]\d-[0-3]\d)$/i.test(text)) return named ?? text.toUpperCase();
  const [, year, month] = /^((?:19|[2-8]\d)\d\d)[-/.](0?[1-9]|1[0-2])$/.exec(text) ?? [];
  return month ? `${year}-${month.padStart(2, "0")}` : "current";
}
