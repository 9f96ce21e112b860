/** Play now: a search for any opponent. The server holds it, so a reload or another tab finds it. */

import { mustSignIn } from "../api/access.js";
import { meetRules, offeredSets } from "../api/catalogue.js";
import { api, once } from "../api/client.js";
import {
  isAway,
  isPhone,
  mayResume,
  noteSearching,
  SLOW_PACE,
  stepAway,
  stepBack,
  wasSearching,
} from "../api/searching.js";
import { bePlayer, startGame } from "../api/start.js";
import { go, here, noteInAddress } from "../navigation.js";
import { callPlayer } from "../parts/call-player.js";
import { diceRow } from "../parts/dice.js";
import { fill, h } from "../parts/dom.js";
import { choices, form, rulesChoice } from "../parts/form.js";
import { actionButton, complain, reportDelay } from "../parts/notices.js";
import { asPlayer, registerLink } from "../parts/ways-in.js";
import { me } from "../state/session.js";
import { duration, t } from "../text/language.js";
import { rulesName } from "../text/rules.js";

const PACES = [30, 120, SLOW_PACE];
const POLL_MS = 1000;
const BOT_AFTER_MS = 12_000;
const BOT = "bot-strong";

/** A visitor becomes a guest by searching. */
const guestNote = () =>
  me()?.guest !== false && !mustSignIn() && h("p", {}, t("now.guest"), " ", registerLink());

/** @param {import("../navigation.js").Visit} visit */
export async function searchPage({ query, signal }) {
  let [sets, bots, pools, search] = await Promise.all([
    offeredSets(signal),
    api(signal).bots(),
    api(signal).pools(),
    me() && api(signal).mySearch(),
  ]);
  let rules = (sets.find(({ id }) => id === query.get("rules")) ?? sets[0])?.id ?? "";
  let pace = PACES.find((each) => String(each) === query.get("pace")) ?? 120;
  let [waitsSince, presses, isPressing] = [performance.now(), 0, false];
  const ended = h("p", { class: "fault", role: "alert" });
  const body = h("div");
  const count = h("p", { role: "status" });
  const bot = actionButton(t("now.bot"), playBot, { class: "button gold" });
  const submit = asPlayer("search", find, signal);

  /** @param {number} seconds */
  function waiting(seconds) {
    const all = pools.find((one) => one.rules === rules && one.turn_seconds === seconds)?.waiting;
    const count = (all ?? 0) - Number(search?.status === "waiting");
    return count > 0 ? t("now.waiting", { count }) : t("now.nobody");
  }

  /** @param {Api.Search} latest */
  function take(latest) {
    const before = search;
    if (signal.aborted) return;
    search = latest;
    noteSearching(latest.status === "waiting");
    if (latest.status !== "idle") ended.textContent = "";
    if (latest.game && !before?.game) {
      callPlayer(t("now.matched"));
      go(`/game/${latest.game}`, { replace: true });
    } else if (JSON.stringify(latest) !== JSON.stringify(before)) draw();
  }

  /** A look that was under way must not undo what a press has done.
   * @param {Promise<Api.Search>} asking */
  async function press(asking) {
    presses++;
    stepBack();
    isPressing = true;
    const latest = await asking.finally(() => {
      isPressing = false;
    });
    waitsSince = performance.now();
    take(latest);
    return latest;
  }

  function leave() {
    noteSearching(false);
    // The player has asked for it, so it outlasts the page.
    return press(api(undefined, reportDelay).leaveSearch());
  }

  async function playBot() {
    if ((await leave()).game) return;
    const offer = { rules, practice: false, turn_seconds: null, expires_in: null };
    go(`/game/${(await startGame(offer, [BOT], signal)).id}`, { replace: true });
  }

  function draw() {
    rules = search?.rules ?? rules;
    pace = search?.turn_seconds ?? pace;
    if (search?.status === "waiting") noteInAddress({ rules, pace: String(pace) });
    fill(body, search?.game ? matched(search.game) : search?.status === "waiting" ? wait() : ask());
    drawCounts();
  }

  function drawCounts() {
    if (count.textContent !== waiting(pace)) count.textContent = waiting(pace);
    bot.hidden =
      !bots.some(({ id }) => id === BOT) || performance.now() - waitsSince < BOT_AFTER_MS;
    for (const seconds of PACES)
      body.querySelector(`[value="${seconds}"] ~ small`)?.replaceChildren(waiting(seconds));
  }

  async function find() {
    await bePlayer();
    // Noted first, since the player may leave before the answer comes.
    noteSearching(true);
    await press(api(signal, reportDelay).search(rules, pace)).catch((error) => {
      if (!signal.aborted) noteSearching(false);
      throw error;
    });
  }

  function ask() {
    const paces = PACES.map((seconds) => ({
      value: String(seconds),
      label: duration(seconds),
      help: waiting(seconds),
    }));
    const setup = form(t("now.find"), submit, [
      rulesChoice(sets, rules, (id) => {
        rules = id;
      }),
      choices("pace", t("play.pace"), paces, String(pace), (seconds) => {
        pace = Number(seconds);
      }),
      h("p", { class: "help" }, t("now.help")),
      guestNote(),
    ]);
    setup.addEventListener("change", () => {
      noteInAddress({ rules, pace: String(pace) });
      drawCounts();
    });
    return setup;
  }

  const wait = () =>
    felt(
      t("now.searching"),
      count,
      h(
        "p",
        {},
        t(pace === SLOW_PACE ? "now.may_leave" : isPhone() ? "now.stay" : "now.keep_open"),
      ),
      guestNote(),
      h("div", { class: "actions" }, actionButton(t("cancel"), leave), bot),
    );

  /** @param {string} game */
  const matched = (game) =>
    felt(
      t("now.matched"),
      h("a", { class: "button gold", href: `#/game/${game}` }, t("alert.go_play")),
      actionButton(t("now.another"), async () => {
        await api(signal, reportDelay).leaveSearch();
        await press(api(signal).mySearch());
      }),
    );

  /** @param {string} title @param {import("../parts/dom.js").Child[]} children */
  const felt = (title, ...children) =>
    h(
      "section",
      { class: "felt invitation" },
      diceRow([1, 2, 3, 4, 5]),
      h("h2", {}, title),
      h(
        "p",
        { class: "lead" },
        rulesName(rules),
        " · ",
        t("terms.per_turn", { time: duration(pace) }),
      ),
      children,
    );

  /** Goes on with a search that was interrupted, or else says that it has ended.
   * @param {Api.Search} latest */
  async function follow(latest) {
    if (latest.status !== "idle" || !wasSearching()) take(latest);
    else if (pace !== SLOW_PACE && mayResume()) await press(once.search(rules, pace));
    else {
      ended.textContent = t("now.ended");
      take(latest);
    }
  }

  async function look() {
    if (isPressing) return;
    const pressesBefore = presses;
    const [latest, counted] = await Promise.all([me() && once.mySearch(), once.pools()]);
    pools = counted;
    // Another tab may have begun a search in a newer set.
    if (latest?.rules) await meetRules([{ rules: latest.rules }], signal);
    if (pressesBefore !== presses || signal.aborted || isAway()) return;
    if (latest && (search || latest.status !== "idle")) await follow(latest);
    drawCounts();
  }

  /** A tab in the background looks only to keep a fast search alive. */
  const isWatched = () => !document.hidden || (wasSearching() && pace !== SLOW_PACE && !isAway());

  async function keepLooking() {
    while (!signal.aborted) {
      await new Promise((resume) => setTimeout(resume, POLL_MS));
      // A look that fails is followed by the next.
      if (!signal.aborted && isWatched()) await look().catch(() => {});
    }
  }

  const pause = () => wasSearching() && pace !== SLOW_PACE && stepAway();
  document.addEventListener("visibilitychange", () => isAway() && pause(), { signal });
  // A computer that is short of power may stop a tab in the background too.
  document.addEventListener("freeze", pause, { signal });
  addEventListener("pagehide", pause, { signal });
  signal.addEventListener("abort", () => {
    if (here().name === "search") return;
    pause();
    noteSearching(false);
  });
  if (search?.game && wasSearching()) go(`/game/${search.game}`, { replace: true });
  else if (search && !isAway()) await follow(search).catch(complain);
  draw();
  keepLooking();
  return h("div", { class: "stack medium" }, h("h1", {}, t("now.title")), ended, body);
}
