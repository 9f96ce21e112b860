/** Days in the site's time zone, which need not be the reader's. A day is written `2026-12-24`. */

const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;

/** @param {number} time @param {string} timeZone */
export function dayOf(time, timeZone) {
  /** @type {Intl.DateTimeFormatOptions} */
  const style = { year: "numeric", month: "2-digit", day: "2-digit", timeZone };
  const parts = new Intl.DateTimeFormat("en", style).formatToParts(time);
  const part = (/** @type {string} */ name) => parts.find(({ type }) => type === name)?.value;
  return `${part("year")}-${part("month")}-${part("day")}`;
}

/** A day's last millisecond. It is searched for, since a change of the clocks can skip midnight.
 * @param {string} day @param {string} timeZone */
export function endOf(day, timeZone) {
  let [inside, after] = [Date.parse(day) - DAY_MS, Date.parse(day) + 2 * DAY_MS];
  while (after - inside > MINUTE_MS) {
    const middle = inside + Math.floor((after - inside) / MINUTE_MS / 2) * MINUTE_MS;
    if (dayOf(middle, timeZone) > day) after = middle;
    else inside = middle;
  }
  return after - 1;
}

/** @param {string} day */
export const dayBefore = (day) => dayOf(Date.parse(day) - DAY_MS, "UTC");
