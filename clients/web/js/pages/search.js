/** Play now: a search for any opponent. The server holds it, so a reload or another tab finds it. */

import { ruleSets } from "../api/catalogue.js";
import { api, once } from "../api/client.js";
import { searchFor, startGame } from "../api/start.js";
import { go, here, noteInAddress } from "../navigation.js";
import { diceRow } from "../parts/dice.js";
import { fill, h } from "../parts/dom.js";
import { choices, form, rulesChoice } from "../parts/form.js";
import { actionButton, reportDelay } from "../parts/notices.js";
import { me } from "../state/session.js";
import { duration, t } from "../text/language.js";
import { rulesName } from "../text/wording.js";

const SLOW_PACE = 86_400;
const PACES = [30, 120, SLOW_PACE];
const POLL_MS = 1000;
const BOT_AFTER_MS = 12_000;
/** After a silence this long, a search that is gone has lapsed; before, another tab has left it. */
const LAPSE_MS = 15_000;
const BOT = "bot-strong";

/** @param {import("../navigation.js").Visit} visit */
export async function searchPage({ query, signal }) {
  let [sets, bots, pools, search] = await Promise.all([
    ruleSets(signal),
    api(signal).bots(),
    api(signal).pools(),
    me() && api(signal).mySearch(),
  ]);
  let rules = (sets.find(({ id }) => id === query.get("rules")) ?? sets[0])?.id ?? "";
  let pace = PACES.find((each) => String(each) === query.get("pace")) ?? 120;
  let [heardAt, waitsSince, presses] = [performance.now(), performance.now(), 0];
  const body = h("div");
  const count = h("p", { role: "status" });
  const bot = actionButton(t("now.bot"), playBot, { class: "button gold" });

  /** @param {number} seconds */
  function waiting(seconds) {
    const all = pools.find((one) => one.rules === rules && one.turn_seconds === seconds)?.waiting;
    const count = (all ?? 0) - Number(search?.status === "waiting");
    return count > 0 ? t("now.waiting", { count }) : t("now.nobody");
  }

  /** @param {Api.Search} latest */
  function take(latest) {
    const before = search;
    [search, heardAt] = [latest, performance.now()];
    if (latest.game && !before?.game) go(`/game/${latest.game}`, { replace: true });
    else if (JSON.stringify(latest) !== JSON.stringify(before)) draw();
  }

  /** A look that was under way must not undo what a press has done.
   * @param {Promise<Api.Search>} asking */
  async function press(asking) {
    presses++;
    const latest = await asking.finally(() => presses++);
    waitsSince = performance.now();
    take(latest);
    return latest;
  }

  const leave = () => press(api(signal, reportDelay).leaveSearch());

  async function playBot() {
    if ((await leave()).game) return;
    const offer = { rules, practice: false, turn_seconds: null, expires_in: null };
    go(`/game/${(await startGame(offer, [BOT], signal)).id}`, { replace: true });
  }

  function draw() {
    rules = search?.rules ?? rules;
    pace = search?.turn_seconds ?? pace;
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

  function ask() {
    const paces = PACES.map((seconds) => ({
      value: String(seconds),
      label: duration(seconds),
      help: waiting(seconds),
    }));
    const submit = async () => {
      await press(searchFor(rules, pace, signal, reportDelay));
    };
    const setup = form(t("now.find"), submit, [
      rulesChoice(sets, rules, (id) => {
        rules = id;
      }),
      choices("pace", t("play.pace"), paces, String(pace), (seconds) => {
        pace = Number(seconds);
      }),
      h("p", { class: "help" }, t("now.help")),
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
      h("p", {}, t(pace === SLOW_PACE ? "now.may_leave" : "now.stay")),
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

  async function look() {
    const pressesBefore = presses;
    let [latest, counted] = await Promise.all([me() && once.mySearch(), once.pools()]);
    pools = counted;
    if (pressesBefore !== presses || signal.aborted) return;
    const isGone = search?.status === "waiting" && latest?.status === "idle";
    const hasLapsed = isGone && pace !== SLOW_PACE && performance.now() - heardAt > LAPSE_MS;
    if (hasLapsed && presses && !document.hidden) latest = await once.search(rules, pace);
    if (latest && (search || latest.status !== "idle")) take(latest);
    drawCounts();
  }

  async function keepLooking() {
    while (!signal.aborted) {
      await new Promise((resume) => setTimeout(resume, POLL_MS));
      // A look that fails is followed by the next.
      if (!signal.aborted) await look().catch(() => {});
    }
  }

  signal.addEventListener("abort", () => {
    const walksAway = here().name !== "search" && search?.status === "waiting";
    // Another tab's search is left to that tab. If this comes too late, the top of the page tells of the game.
    if (walksAway && presses && pace !== SLOW_PACE) once.leaveSearch().catch(() => {});
  });
  draw();
  keepLooking();
  return h("div", { class: "stack medium" }, h("h1", {}, t("now.title")), body);
}
