/** How a player's ratings have moved. */

import { read } from "../api/client.js";
import { day, number, t } from "../text/language.js";
import { rulesName } from "../text/rules.js";
import { lineChart } from "./chart.js";
import { h } from "./dom.js";

const FIRST_RATING = 1500;

/** One for each rule set with a rated game. @param {Api.Profile} player @param {AbortSignal} signal */
export async function ratingCharts({ id, ratings = {} }, signal) {
  /** @param {string} rules */
  async function chart(rules) {
    /** @type {Api.Page<Api.RatingChange>} */
    const { items } = await read(`/v1/players/${id}/ratings/${rules}?limit=100`, signal);
    const changes = items.toReversed();
    const [first] = changes;
    if (!first) return null;
    const points = [{ ...first, after: first.before }, ...changes].map(({ after, at }, x) => ({
      x,
      y: after,
      label: `${number(after)} · ${day(at)}`,
    }));
    const drawn = lineChart({
      summary: t("rating.chart", { ratings: points.map(({ y }) => Math.round(y)).join(", ") }),
      lines: [{ name: rulesName(rules), points }],
      level: { name: t("rating.first"), y: FIRST_RATING },
      ends: [day(first.at), day(changes.at(-1)?.at ?? "")],
    });
    return h("div", { class: "panel" }, drawn);
  }

  const rated = Object.keys(ratings).filter((rules) => ratings[rules]?.games);
  if (!rated.length) return null;
  const charts = await Promise.all(rated.map(chart));
  return h("section", { class: "flow" }, h("h2", {}, t("boards.ratings")), charts);
}

/** @param {Api.Rating} rating */
export const ratingText = ({ rating, deviation, provisional }) =>
  t(provisional ? "rating.provisional" : "rating.settled", { rating, deviation });
