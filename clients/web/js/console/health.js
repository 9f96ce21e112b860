/** How the site is doing. The charts cover the time for which this page has been open. */

import { lineChart } from "../parts/chart.js";
import { fill, h } from "../parts/dom.js";
import { number, t } from "../text/language.js";
import { get } from "./admin.js";
import { say } from "./texts.js";

const LOOK_MS = 2000;
const LOOKS_KEPT = 150;

/**
 * @typedef {object} Status the part that is shown
 * @property {{queue_depth: number, log_length: number, dead_letters: number, open_games: number}[]} partitions
 * @property {{lag: number}[]} subscriptions
 * @property {{used_memory: number}[]} servers
 * @property {{games: number}} archive
 * @property {string[]} game_workers @property {string[]} ranking_workers @property {string[]} warnings
 */

/** @template T @param {T[]} all @param {(one: T) => number} part */
const sum = (all, part) => all.reduce((total, one) => total + part(one), 0);

/** Each feature's queue is a field of its own, beside the games' partitions.
 * @param {object} status @returns {{dead_letters: number}[]} */
const queuesOf = (status) =>
  Object.values(status)
    .flat()
    .filter((one) => one?.queue_depth !== undefined);

/** @param {import("../navigation.js").Visit} visit */
export async function healthPage({ signal }) {
  const state = h("div", { class: "flow" });
  const gauges = h("div", { class: "columns gauges" });
  /** @type {{at: number, status: Status}[]} */
  const looks = [];

  async function look() {
    /** @type {Status} */
    const status = await get("status", signal);
    looks.push({ at: Date.now(), status });
    looks.splice(0, looks.length - LOOKS_KEPT);
    const [game, ranking] = [status.game_workers.length, status.ranking_workers.length];
    const warnings = [...(game && ranking ? [] : [say("no_workers")]), ...status.warnings];
    fill(
      state,
      warnings.map((text) => h("p", { class: "fault" }, text)),
      !warnings.length && h("p", { class: "passed" }, say("all_well")),
      h("p", {}, say("workers", { game, ranking, archived: status.archive.games })),
    );
    fill(
      gauges,
      gauge("pace", (_, index) => paceAt(index)),
      gauge("open", ({ partitions }) => sum(partitions, (one) => one.open_games)),
      gauge("queue", ({ partitions }) => sum(partitions, (one) => one.queue_depth)),
      gauge("lag", ({ subscriptions }) => Math.max(...subscriptions.map((one) => one.lag))),
      gauge("memory", ({ servers }) => sum(servers, (one) => one.used_memory) / 1e6),
      gauge("letters", (one) => sum(queuesOf(one), (each) => each.dead_letters)),
    );
  }

  /** @param {number} index */
  function paceAt(index) {
    const [before, now] = [looks[index - 1], looks[index]];
    if (!before || !now) return 0;
    const entries = (/** @type {Status} */ { partitions }) =>
      sum(partitions, (one) => one.log_length);
    return ((entries(now.status) - entries(before.status)) * 60_000) / (now.at - before.at);
  }

  /**
   * @param {"pace" | "open" | "queue" | "lag" | "memory" | "letters"} kind
   * @param {(status: Status, index: number) => number} measure
   */
  function gauge(kind, measure) {
    const name = say(`gauge_${kind}`);
    const points = looks.map(({ at, status }, index) => ({ x: at, y: measure(status, index) }));
    const latest = number(points.at(-1)?.y ?? 0);
    const chart = lineChart({
      summary: `${name}: ${latest}`,
      lines: [{ name, points }],
      level: { name: t("profile.average"), y: sum(points, ({ y }) => y) / points.length },
      ends: [new Date(points[0]?.x ?? 0).toTimeString().slice(0, 8), say("now")],
    });
    const title = h(
      "div",
      { class: "section-title" },
      h("h2", { class: "minor" }, name),
      h("span", { class: "figure" }, latest),
    );
    return h("section", { class: "panel", "data-gauge": kind }, title, chart);
  }

  async function keepLooking() {
    while (!signal.aborted) {
      await new Promise((resume) => setTimeout(resume, LOOK_MS));
      const sayOld = () => fill(state, h("p", { class: "fault" }, say("no_answer")));
      const slow = setTimeout(sayOld, 2 * LOOK_MS);
      await look().catch(sayOld);
      clearTimeout(slow);
    }
  }

  await look();
  keepLooking();
  return h("div", { class: "stack" }, h("h1", {}, say("health")), state, gauges);
}
