import { CARDS, setsInUse } from "../api/boards.js";
import { featured, ruleSets, site } from "../api/catalogue.js";
import { startGame } from "../api/start.js";
import { go } from "../navigation.js";
import { liveBoard } from "../parts/board.js";
import { diceRow } from "../parts/dice.js";
import { fill, h } from "../parts/dom.js";
import { gameRows } from "../parts/game-rows.js";
import { inTurn } from "../parts/in-turn.js";
import { liveMark } from "../parts/live-mark.js";
import { actionButton, complain } from "../parts/notices.js";
import { asPlayer, registerLink } from "../parts/ways-in.js";
import { activeGames, onMine, waitsForMe } from "../state/mine.js";
import { onRenamed } from "../state/players.js";
import { me } from "../state/session.js";
import { t } from "../text/language.js";
import { rulesName } from "../text/rules.js";
import { turnSteps } from "./rules.js";

const ROWS = 5;
const MOST_BOARDS = 6;
const GAMES_SHOWN = 3;

/** @param {import("../navigation.js").Visit} visit */
export async function homePage({ signal }) {
  const sets = await ruleSets(signal);

  /** @param {"current" | "all-time"} period */
  const boards = async (period) =>
    h(
      "section",
      {},
      h(
        "div",
        { class: "section-title" },
        h("h2", {}, t(`home.${period}`)),
        period === "current" && liveMark(signal),
        h("a", { href: `#/boards?period=${period}` }, t("home.full_boards")),
      ),
      h(
        "div",
        { class: "columns" },
        (await setsInUse(sets, { kind: CARDS, period }, signal))
          .slice(0, MOST_BOARDS)
          .map((id) =>
            h(
              "div",
              { class: "panel" },
              h("h3", {}, rulesName(id)),
              liveBoard({ kind: CARDS, rules: id, period }, { limit: ROWS }, signal),
            ),
          ),
      ),
    );

  return h(
    "div",
    { class: "stack" },
    hero(featured(sets), signal),
    waitingGames(signal),
    await Promise.all([boards("current"), boards("all-time")]),
    h(
      "section",
      {},
      h(
        "div",
        { class: "section-title" },
        h("h2", {}, t("home.how")),
        h("a", { href: "#/rules" }, t("home.full_rules")),
      ),
      turnSteps(),
    ),
  );
}

/** @param {Api.Rules[]} sets @param {AbortSignal} signal */
function hero(sets, signal) {
  /** @param {string} rules @param {string} style */
  const play = (rules, style) => {
    const start = async () => {
      const game = await startGame(
        { rules, practice: false, turn_seconds: null, expires_in: null },
        [],
        signal,
      );
      go(`/game/${game.id}`);
    };
    const label = t("home.play", { rules: rulesName(rules) });
    return actionButton(label, asPlayer(`play ${rules}`, start, signal), { class: style });
  };
  const registered = me()?.guest === false;
  return h(
    "section",
    { class: "felt hero" },
    h(
      "div",
      { class: "pitch" },
      h("h1", {}, t("home.title")),
      h("p", { class: "lead" }, t("home.lead")),
      h(
        "div",
        { class: "actions" },
        sets.map(({ id }, index) => play(id, index ? "button" : "button gold")),
        h("a", { class: "button", href: "#/search" }, t("now.title")),
        h("a", { class: "button", href: "#/play?against=bot" }, t("home.opponent")),
        h("a", { class: "button", href: "#/tournaments" }, t("cups.title")),
      ),
      !registered &&
        (site().guests
          ? h("p", {}, t("home.as_guest"), " ", registerLink({}, t("home.register")))
          : h("p", {}, registerLink())),
    ),
    h("div", { class: "emblem", "aria-hidden": true }, diceRow([5, 3, 5, 1, 5], [0, 2, 4])),
  );
}

/** @param {AbortSignal} signal */
function waitingGames(signal) {
  const rows = h("ul", { class: "rows" });
  const title = h(
    "div",
    { class: "section-title" },
    h("h2", {}, t("home.waiting")),
    h("a", { href: "#/games" }, t("nav.games")),
  );
  const section = h("section", { hidden: true }, title, rows);
  const show = inTurn(async () => {
    const games = activeGames().filter(waitsForMe).slice(0, GAMES_SHOWN);
    fill(rows, await gameRows(games, me()?.id ?? "", signal));
    section.hidden = !games.length;
  });
  onRenamed(() => show().catch(complain), signal);
  onMine(() => show().catch(complain), signal);
  show().catch(complain);
  return section;
}
