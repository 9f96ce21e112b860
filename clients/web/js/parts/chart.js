import { number } from "../text/language.js";
import { h, svg } from "./dom.js";

/**
 * @typedef {{x: number, y: number, label?: string, mark?: string}} Point
 * @typedef {{name: string, points: Point[]}} Line
 */

/**
 * A line chart. It is laid out in percentages, so its text stays readable at any width.
 * A point with a `label` gets a dot, and one with a `mark` a numbered badge.
 * @param {object} chart
 * @param {string} chart.summary what it shows, for those who cannot see it
 * @param {Line[]} chart.lines
 * @param {{name: string, y: number}} chart.level a dashed line to compare with
 * @param {[string, string]} chart.ends the words under its left and right ends
 */
export function lineChart({ summary, lines, level, ends }) {
  const points = lines.flatMap((line) => line.points);
  const xs = points.map((point) => point.x);
  const ticks = roundTicks([level.y, ...points.map((point) => point.y)]);
  const across = scale(Math.min(...xs), Math.max(...xs));
  const down = scale(Math.max(...ticks), Math.min(...ticks));

  /** @param {number} y @param {string} kind */
  const rule = (y, kind) =>
    svg("line", { class: kind, x1: 0, x2: "100%", y1: `${down(y)}%`, y2: `${down(y)}%` });
  /** @param {Point} point */
  const dot = ({ x, y, label, mark }) => {
    const [cx, cy] = [`${across(x)}%`, `${down(y)}%`];
    return [
      label && svg("circle", { cx, cy, r: mark ? 10 : 4 }, svg("title", {}, label)),
      mark && svg("text", { class: "mark", x: cx, y: cy }, mark),
    ];
  };
  /** @param {Line} line @param {number} index */
  const draw = (line, index) =>
    svg(
      "g",
      { "data-line": index },
      svg(
        "svg",
        { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
        svg("polyline", {
          points: line.points.map(({ x, y }) => `${across(x)},${down(y)}`).join(" "),
        }),
      ),
      line.points.flatMap(dot),
    );

  return h(
    "figure",
    { class: "chart" },
    svg(
      "svg",
      { role: "img", "aria-label": summary },
      ticks.flatMap((y) => [
        rule(y, "grid"),
        svg("text", { class: "tick", x: -12, y: `${down(y)}%` }, number(y)),
      ]),
      rule(level.y, "level"),
      lines.map(draw).reverse(),
    ),
    h(
      "div",
      { class: "ends" },
      ends.map((text) => h("span", {}, text)),
    ),
    h(
      "figcaption",
      {},
      lines.map((line, index) => h("span", { "data-line": index }, line.name)),
      h("span", { class: "level" }, level.name),
    ),
  );
}

/** @param {number} from @param {number} to @returns {(value: number) => number} a percentage */
const scale = (from, to) => (value) => (from === to ? 50 : (100 * (value - from)) / (to - from));

/** A few round numbers that enclose the values. @param {number[]} values */
function roundTicks(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const least = Math.max((high - low) / 5, 10);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((size) => size * power >= least) ?? 10);
  const first = Math.floor(low / step);
  const count = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length: count }, (_, index) => (first + index) * step);
}
