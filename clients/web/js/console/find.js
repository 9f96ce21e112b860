/** The search for players and games. The address holds what was asked. */

import { ruleSets } from "../api/catalogue.js";
import { ConnectionError, Refusal, refusedWith } from "../api/client.js";
import { go } from "../navigation.js";
import { h } from "../parts/dom.js";
import { download } from "../parts/download.js";
import { dropdown, field, form } from "../parts/form.js";
import { actionButton } from "../parts/notices.js";
import { moment, t } from "../text/language.js";
import { listedName, rulesName } from "../text/rules.js";
import { correctionOf, dotted, explain, marksOf } from "../text/wording.js";
import { fetchRaw, get } from "./admin.js";
import { periodOf } from "./periods.js";
import { pagedSheet, playerLink } from "./sheet.js";
import { say } from "./texts.js";

/** @typedef {Api.Schemas["GameSummary"]} Summary */

const STATUSES = /** @type {const} */ (["challenged", "playing", "finished", "declined", "voided"]);
const GAME_ID = /(?:^|\/)((?:[0-9a-f]{2}|im)[0-9a-v]{18})\b/;

/** @param {import("../navigation.js").Visit} visit */
export async function findPage({ query, signal, redraw }) {
  const asked = (/** @type {string} */ name) => query.get(name) ?? "";
  const chosen = { rules: asked("rules"), status: asked("status") };
  /** @param {string} name @param {string} label @param {string} type @param {string} help */
  const input = (name, label, type, help) =>
    field(name, label, { type, required: false, value: asked(name) }, help);
  /** @param {"rules" | "status"} name @param {string} label @param {[string, string][]} options */
  const choice = (name, label, options) =>
    dropdown(name, label, [["", say("any")], ...options], chosen[name], (value) => {
      chosen[name] = value;
    });

  /** @param {(name: string) => string} value */
  async function search(value) {
    const game = GAME_ID.exec(value("player").trim().toLowerCase())?.[1];
    const typed = { player: value("player").trim(), day: value("day"), last: value("last") };
    periodOf(typed.day, typed.last, "last");
    const address = game
      ? `/game/${game}`
      : `/find?${new URLSearchParams({ ...typed, ...chosen })}`;
    if (location.hash === `#${address}`) redraw();
    else go(address);
  }

  const fields = [
    input("player", say("player"), "search", say("player_help")),
    input("day", say("day"), "date", say("optional")),
    input("last", say("last_day"), "date", say("optional")),
    choice(
      "rules",
      t("play.rules"),
      (await ruleSets(signal)).map((set) => [set.id, listedName(set)]),
    ),
    choice(
      "status",
      say("status"),
      STATUSES.map((id) => [id, say(`status_${id}`)]),
    ),
  ];
  /** @type {Api.Page<Api.Player>} */
  const { items: players } = asked("player")
    ? await get(`players?${new URLSearchParams({ name: asked("player") })}`, signal)
    : { items: [] };
  const exact = players.filter(({ name }) => name.toLowerCase() === asked("player").toLowerCase());
  const [meant, ...others] = exact.length ? exact : players;
  /** @param {Api.Player} player */
  const chip = ({ id, name }) => {
    const narrowed = new URLSearchParams({ ...Object.fromEntries(query), player: id });
    return h(
      "a",
      { class: "chip", href: `#/find?${narrowed}` },
      h("bdi", {}, name),
      " ",
      h("small", {}, id),
    );
  };

  async function results() {
    const period = periodOf(asked("day"), asked("last") || asked("day"), "last");
    const isAddress = asked("player").includes("@");
    if (!isAddress && asked("player") && !meant) return h("p", { class: "empty" }, say("nobody"));
    if (!isAddress && others.length)
      return h(
        "section",
        {},
        h("h2", {}, say("which")),
        h("div", { class: "actions" }, players.map(chip)),
      );
    const player = isAddress ? asked("player") : (meant?.id ?? "");
    return gamesSection({ player, ...chosen, ...period }, signal);
  }
  // The form stays, whatever is wrong with what it asked.
  const found = await results().catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    if (refusedWith(error, "not_found")) return h("p", { class: "empty" }, say("nobody"));
    return h(
      "p",
      { class: "empty" },
      refusedWith(error, "forbidden") ? say("no_right") : explain(error),
    );
  });
  return h(
    "div",
    { class: "stack" },
    h("h1", {}, say("find")),
    h("div", { class: "panel search-form" }, form(say("search"), search, fields)),
    meant && !others.length && h("p", {}, `${say("player")}: `, playerLink(meant)),
    found,
  );
}

/** @param {Record<string, string>} filters @param {AbortSignal} signal */
export async function gamesSection(filters, signal) {
  const path = `games?${new URLSearchParams(Object.entries(filters).filter(([, value]) => value))}`;
  const headings = [say("began"), t("play.rules"), say("seats"), say("ending")];
  const csv = actionButton(say("csv"), () => saveCsv(path, signal), { class: "button quiet" });
  return h(
    "section",
    {},
    h("div", { class: "section-title" }, h("h2", {}, say("games")), csv),
    await pagedSheet(`${path}&limit=25`, say("games"), headings, cellsOf, signal),
  );
}

/** @param {Summary} game */
export const endingOf = (game) =>
  dotted(
    game.ending ? say(`ending_${game.ending}`) : say(`status_${game.status}`),
    marksOf(game),
    correctionOf(game),
  );

/** @param {Summary} game */
const cellsOf = (game) => [
  h("a", { href: `#/game/${game.id}` }, game.created_at ? moment(game.created_at) : game.id),
  rulesName(game.rules),
  game.seats.map(({ player, total, result, disqualified }) =>
    h(
      "div",
      {},
      playerLink(player),
      `: ${total}`,
      result === "win" && !disqualified && ` (${t("card.winner")})`,
    ),
  ),
  endingOf(game),
];

/** @param {string} path @param {AbortSignal} signal */
async function saveCsv(path, signal) {
  const parts = [];
  for (let cursor = /** @type {string | null} */ (""); cursor !== null; signal.throwIfAborted()) {
    const reply = await fetchRaw(`${path}&format=csv&limit=100&cursor=${cursor}`).catch(() => null);
    if (!reply?.ok) throw new ConnectionError("A page of the search did not come.");
    parts.push(await reply.blob());
    cursor = reply.headers.get("Fivefold-Next");
  }
  download("games.csv", parts);
}
