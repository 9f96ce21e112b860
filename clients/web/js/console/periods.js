/** Days and times as an operator types them, in the browser's time zone. */

import { Fault } from "../api/client.js";
import { say } from "./texts.js";

/**
 * From the start of one day to the end of another. An end that is not given is empty.
 * @param {string} first such as 2026-12-24 @param {string} last
 * @param {string} lastField the field at fault if they are reversed
 */
export function periodOf(first, last, lastField) {
  if (first && last && last < first) throw new Fault(say("period_reversed"), lastField);
  return { since: midnight(first, 0), until: midnight(last, 1) };
}

/** @param {string} day @param {number} daysLater */
function midnight(day, daysLater) {
  const moment = new Date(`${day}T00:00`);
  moment.setDate(moment.getDate() + daysLater);
  return Number.isNaN(moment.getTime()) ? "" : moment.toISOString();
}

/** As a `datetime-local` field holds it. @param {Date} time */
export const localTime = (time) =>
  new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
