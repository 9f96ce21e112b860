/** The wall display at `/dashboard`. Its address holds its settings, so a kiosk can open it as is. */

import { CARDS, RATINGS } from "./api/boards.js";
import { ruleSets } from "./api/catalogue.js";
import { read } from "./api/client.js";
import { liveBoard } from "./parts/board.js";
import { fill, h, slot } from "./parts/dom.js";
import { dropdown } from "./parts/form.js";
import { liveMark } from "./parts/live-mark.js";
import { languageSwitch, themeSwitch } from "./parts/switches.js";
import { language, t } from "./text/language.js";
import { boardName, explain, periodName, rulesName } from "./text/wording.js";
import { kindNamed, periodNamed, rulesNamed } from "./typed.js";

const ROWS = 10;

const settings = new URLSearchParams(location.search.toLowerCase());
let showing = new AbortController();

/** @param {string} name @param {string} value */
function change(name, value) {
  if (value) settings.set(name, value);
  else settings.delete(name);
  history.replaceState(null, "", `?${settings}`);
  start();
}

/** @param {AbortSignal} signal */
async function draw(signal) {
  const all = (await ruleSets(signal)).map(({ id }) => id);
  const asked = rulesNamed(settings.getAll("rules").join(), all);
  const shown = asked.length ? asked : all;
  const kinds = [CARDS, RATINGS];
  const kind = kindNamed(settings.get("board"), kinds);
  const period = periodNamed(settings.get("period"));
  /** @type {Api.Periods[]} */
  const known = await Promise.all(shown.map((id) => read(`/v1/rankings/${id}`, signal)));
  const current = known[0]?.current ?? "";
  const past = known.flatMap(({ items }) => items).filter((each) => each !== current);
  const periods = [...new Set(["current", "all-time", period, ...past])].sort().reverse();

  /** @param {string} rules */
  const column = (rules) => {
    const count = h("span", { class: "help" });
    /** @param {Api.AnyBoard} board */
    const onBoard = (board) => {
      count.textContent = t("board.players", { count: board.total });
      // The month has turned: the title and the list of past months follow.
      if (period === "current" && "period" in board && board.period > current) start();
    };
    return h(
      "section",
      { class: "panel" },
      h("div", { class: "section-title" }, h("h2", {}, rulesName(rules)), count),
      liveBoard({ kind, rules, period }, { limit: ROWS, onBoard }, signal),
    );
  };

  /** @type {[string, string][]} */
  const ruleChoices = [["", t("dashboard.all_rules")]];
  for (const ids of new Set([...all, asked.join()].filter(Boolean))) {
    ruleChoices.push([ids, ids.split(",").map(rulesName).join(", ")]);
  }
  document.title = `${t("dashboard.title")} · Fivefold`;
  fill(
    slot("masthead"),
    h(
      "a",
      { class: "brand", href: "/" },
      h("img", { src: "/static/images/icon.svg", alt: "Fivefold" }),
    ),
    h(
      "h1",
      {},
      kind === RATINGS ? boardName(kind) : periodName(period === "current" ? current : period),
    ),
    liveMark(signal, { role: "status" }),
    h(
      "div",
      { class: "switches" },
      dropdown(
        "board",
        t("board.kind"),
        kinds.map((id) => [id, boardName(id)]),
        kind,
        (id) => change("board", id),
      ),
      dropdown("rules", t("play.rules"), ruleChoices, asked.join(), (ids) => change("rules", ids)),
      kind !== RATINGS &&
        dropdown(
          "period",
          t("board.period"),
          periods.map((id) => [id, periodName(id)]),
          period,
          (id) => change("period", id),
        ),
      languageSwitch(() => change("lang", language())),
      themeSwitch(),
      document.fullscreenEnabled &&
        h("button", { class: "switch", onclick: toggleFullScreen }, t("dashboard.full_screen")),
    ),
  );
  fill(slot("page"), shown.map(column));
}

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen();
}

function start() {
  showing.abort();
  showing = new AbortController();
  const { signal } = showing;
  draw(signal).catch((error) => {
    if (signal.aborted) return;
    fill(slot("page"), h("p", { class: "empty" }, explain(error)));
    // Nobody stands by a wall display to reload it.
    setTimeout(() => signal.aborted || start(), 10_000);
  });
}

// The site's other pages refuse to stand in a frame.
if (top !== self) document.head.append(h("base", { target: "_blank" }));
start();
