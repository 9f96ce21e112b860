/** The wall display at `/dashboard`. Its address holds its settings, so a kiosk can open it as is. */

import { isForMembers } from "./api/access.js";
import { RATINGS, setsInUse } from "./api/boards.js";
import { followAccess, loadSite, ruleSets, site } from "./api/catalogue.js";
import { api, onTokenRefused, readAs, refusedWith } from "./api/client.js";
import { dropWallToken, takeWallToken, wallToken, wasGivenToken } from "./api/wall-token.js";
import { liveBoard } from "./parts/board.js";
import { boardChoice } from "./parts/board-choice.js";
import { logo, ownersLinks } from "./parts/brand.js";
import { fill, h, slot } from "./parts/dom.js";
import { dropdown } from "./parts/form.js";
import { liveMark } from "./parts/live-mark.js";
import { languageSwitch, themeSwitch } from "./parts/switches.js";
import { onSession } from "./state/session.js";
import { onOtherTab } from "./storage.js";
import { language, loadLanguage, t } from "./text/language.js";
import { rulesName } from "./text/rules.js";
import { explain, periodName } from "./text/wording.js";
import { followTournament, isOver } from "./tournament/following.js";
import { cupName, leaderLine, roundPanel, standingsTable, stateLine } from "./tournament/parts.js";
import { periodNamed, rulesNamed } from "./typed.js";

const ROWS = 10;
const MOST_COLUMNS = 3;
/** How long each page stands, when the boards or the pairings need several. */
const PAGE_MS = 10_000;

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
async function drawBoards(signal) {
  const sets = await ruleSets(signal);
  const all = sets.map(({ id }) => id);
  const asked = rulesNamed(settings.getAll("rules").join(), sets);
  const typed = periodNamed(settings.get("period"));
  const choice = await boardChoice(
    settings.get("board"),
    typed,
    asked.length ? asked : all,
    signal,
  );
  const { kind, period, month: current } = choice;

  /** @param {string} rules @param {AbortSignal} until */
  const column = (rules, until) => {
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
      h(
        "div",
        { class: "section-title" },
        h("h2", {}, rules ? rulesName(rules) : choice.title),
        count,
      ),
      liveBoard({ kind, rules, period }, { limit: ROWS, risen: true, onBoard }, until),
    );
  };

  /** @type {[string, string][]} */
  const ruleChoices = [["", t("dashboard.all_rules")]];
  for (const ids of new Set([...all, asked.join()].filter(Boolean))) {
    ruleChoices.push([ids, ids.split(",").map(rulesName).join(", ")]);
  }
  drawFrame(
    kind === RATINGS ? choice.title : periodName(period === "current" ? current : period),
    signal,
    [
      choice.kindField((id) => change("board", id)),
      choice.hasRules &&
        dropdown("rules", t("play.rules"), ruleChoices, asked.join(), (ids) =>
          change("rules", ids),
        ),
      choice.periodField((id) => change("period", id)),
    ],
  );
  if (!choice.hasRules) return fill(slot("page"), column("", signal));
  const due = async () =>
    asked.length ? asked : setsInUse(await ruleSets(signal), { kind, period }, signal);
  await showInTurns(due, column, signal);
}

/**
 * Shows the rule sets that are due, a few at a time. It asks again after each showing of them all.
 * @param {() => Promise<string[]>} due
 * @param {(rules: string, until: AbortSignal) => HTMLElement} column @param {AbortSignal} signal
 */
async function showInTurns(due, column, signal) {
  let [drawn, page] = ["", new AbortController()];
  while (!signal.aborted) {
    const sets = await due();
    const size = Math.ceil(sets.length / Math.ceil(sets.length / MOST_COLUMNS)) || 1;
    for (let from = 0; from < (sets.length || 1) && !signal.aborted; from += size) {
      const shown = sets.slice(from, from + size);
      if (String(shown) !== drawn) {
        page.abort();
        [drawn, page] = [String(shown), new AbortController()];
        const until = AbortSignal.any([signal, page.signal]);
        fill(
          slot("page"),
          shown.map((rules) => column(rules, until)),
        );
      }
      await new Promise((resume) => setTimeout(resume, PAGE_MS));
    }
  }
}

/** @param {string} id @param {AbortSignal} signal */
async function drawTournament(id, signal) {
  let tournament = await api(signal).tournament(id);
  let turns = 0;

  function latestRound() {
    const index = tournament.rounds.length - 1;
    const count = tournament.rounds[index]?.length ?? 0;
    const from = (turns % Math.ceil(count / ROWS)) * ROWS;
    const to = Math.min(from + ROWS, count);
    /** Games in play come first, and byes last. @param {Api.Pairing} pairing */
    const place = ({ game, decided }) => Number(decided) + Number(!game);
    return h(
      "div",
      { class: "panel" },
      roundPanel(tournament, index, (all) =>
        [...all].sort((one, other) => place(one) - place(other)).slice(from, to),
      ),
      count > ROWS && h("p", { class: "help" }, t("cup.pairings", { from: from + 1, to, count })),
    );
  }

  function show(latest = tournament) {
    tournament = latest;
    slot("masthead").querySelector("h1")?.replaceChildren(cupName(tournament));
    if (isOver(tournament)) slot("masthead").querySelector(".live")?.remove();
    const leader = leaderLine(tournament);
    fill(
      slot("page"),
      h(
        "section",
        { class: "panel cup" },
        h("h2", {}, stateLine(tournament)),
        standingsTable(tournament, ROWS),
        leader && h("p", { class: "help" }, leader),
      ),
      tournament.rounds.length > 0 && latestRound(),
    );
  }

  drawFrame("", signal, []);
  show();
  followTournament(tournament, show, signal);
  const turning = setInterval(() => {
    turns++;
    show();
  }, PAGE_MS);
  signal.addEventListener("abort", () => clearInterval(turning));
}

/** @param {string} title @param {AbortSignal} signal @param {import("./parts/dom.js").Child[]} fields */
function drawFrame(title, signal, fields) {
  const { name } = site();
  document.title = `${t("dashboard.title")} · ${name}`;
  fill(slot("footer"), ownersLinks());
  fill(
    slot("masthead"),
    h(
      "a",
      { class: "brand", href: "/" },
      // The wall is short of room, and only an owner's name is news to those who pass it.
      name === "Fivefold" ? logo(name) : [logo(), h("span", { dir: "auto" }, name)],
    ),
    h("h1", {}, title),
    liveMark(signal, { role: "status" }),
    h(
      "div",
      { class: "switches" },
      fields,
      languageSwitch(() => change("lang", language())),
      themeSwitch(),
      document.fullscreenEnabled &&
        h("button", { class: "switch", onclick: toggleFullScreen }, t("dashboard.full_screen")),
    ),
  );
}

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen();
}

/** @param {AbortSignal} signal */
function askForToken(signal) {
  drawFrame(t("dashboard.title"), signal, []);
  slot("masthead").querySelector(".live")?.remove();
  const why = t(wasGivenToken() ? "dashboard.token_dead" : "dashboard.members");
  const address = `${location.origin}${location.pathname}${location.search}#token=…`;
  fill(slot("page"), h("p", { class: "empty" }, why, " ", t("dashboard.token_help", { address })));
}

/** @param {string} token */
function giveUp(token) {
  dropWallToken(token);
  start();
}

function start() {
  showing.abort();
  showing = new AbortController();
  const { signal } = showing;
  const token = isForMembers() ? wallToken() : null;
  readAs(token);
  if (isForMembers() && !token) return askForToken(signal);
  const tournament = settings.get("tournament")?.trim();
  (tournament ? drawTournament(tournament, signal) : drawBoards(signal)).catch((error) => {
    if (signal.aborted) return;
    // It is a guest's.
    if (token && refusedWith(error, "forbidden")) return giveUp(token);
    fill(slot("page"), h("p", { class: "empty" }, explain(error)));
    // Nobody stands by a wall display to reload it.
    setTimeout(() => signal.aborted || start(), 10_000);
  });
}

// The site's other pages refuse to stand in a frame.
if (top !== self) document.head.append(h("base", { target: "_blank" }));
takeWallToken();
await Promise.all([loadSite(), loadLanguage()]);
addEventListener("hashchange", () => {
  takeWallToken();
  start();
});
onTokenRefused(giveUp);
onOtherTab("wall-token", start);
onSession(() => isForMembers() && start());
followAccess(start);
start();
