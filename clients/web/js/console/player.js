/** One player, and what can be done about them. */

import { ruleSets } from "../api/catalogue.js";
import { fill, h } from "../parts/dom.js";
import { download } from "../parts/download.js";
import { field } from "../parts/form.js";
import { moment, number, t } from "../text/language.js";
import { rulesName } from "../text/rules.js";
import { banText } from "../text/wording.js";
import { get, may, post } from "./admin.js";
import { actButton } from "./ask.js";
import { banButton } from "./ban.js";
import { gameCount, openGames } from "./counts.js";
import { gamesSection } from "./find.js";
import { periodOf } from "./periods.js";
import { reportsAbout } from "./reports.js";
import { sheet } from "./sheet.js";
import { say } from "./texts.js";

/** @typedef {Api.Schemas["Overview"]} Overview */

/** @param {import("../navigation.js").Visit} visit */
export async function playerPage(visit) {
  const { id, signal } = visit;
  /** @type {[Overview, HTMLElement, HTMLElement]} */
  const [player, games, reports] = await Promise.all([
    get(`players/${id}`, signal),
    gamesSection({ player: id }, signal),
    reportsAbout(id, visit),
  ]);
  await ruleSets(signal);
  const address = h("p", { role: "status" });
  const stats = Object.entries(player.stats).map(
    ([rules, { games, best, average, wins, ties, losses }]) => [
      ...[rulesName(rules), games, best ?? "–", average === null ? "–" : number(average, 1)],
      [
        t("tally.wins", { count: wins }),
        t("tally.ties", { count: ties }),
        t("tally.losses", { count: losses }),
      ].join(" · "),
    ],
  );
  const headings = [
    t("play.rules"),
    t("profile.cards"),
    t("profile.best"),
    t("profile.average"),
    t("about.duels"),
  ];
  const { created_at, sessions, ban } = player;
  return h(
    "div",
    { class: "stack" },
    h("h1", {}, player.name),
    h(
      "section",
      { class: "panel flow" },
      h(
        "p",
        {},
        h("code", {}, player.id),
        " ",
        created_at ? say("joined", { time: moment(created_at), count: sessions }) : say("erased"),
      ),
      ban && h("p", { class: "fault" }, banText(ban)),
      address,
      may("moderator") && h("div", { class: "actions" }, actions(player, address, visit)),
    ),
    reports,
    sheet(t("profile.scores"), headings, stats),
    games,
  );
}

/** @param {Overview} player @param {HTMLElement} address @param {import("../navigation.js").Visit} visit */
function actions(player, address, visit) {
  const { id, name } = player;
  const path = `players/${id}`;
  /** @param {"unban" | "rename" | "sign-out" | "erase"} kind @param {() => HTMLElement[]} [fields] */
  const simple = (kind, fields) =>
    actButton(
      kind,
      name,
      (reason, value) => post(`${path}/${kind}`, { reason, name: value("name") || undefined }),
      visit,
      fields,
    );

  /** @param {"void-games" | "unvoid-games"} verb @returns {import("./ask.js").Deed} */
  const forGames =
    (verb, more = {}) =>
    async (reason, value) => {
      const { since, until } = periodOf(value("since"), value("until"), "until");
      let count = 0;
      for (let done = false; !done; ) {
        /** @type {Api.Schemas["Voided"]} */
        const reply = await post(`${path}/${verb}`, {
          ...more,
          reason,
          since: since || null,
          until: until || null,
        });
        [count, done] = [count + reply.games.length, reply.done !== false];
      }
      return say(verb === "void-games" ? "voided" : "unvoided", { count });
    };
  /** @param {(game: Api.Schemas["GameSummary"]) => boolean} [isTouched] for a count of those */
  function days(isTouched) {
    const optional = { type: "date", required: false };
    const fields = [
      field("since", say("first_day"), optional, say("optional")),
      field("until", say("last_day"), optional, say("optional")),
    ];
    if (!isTouched) return fields;
    const period = () => {
      const [first = "", last = ""] = fields.map((each) => each.querySelector("input")?.value);
      return periodOf(first, last, "until");
    };
    const { line, recount } = gameCount(
      () => [{ player: id, status: "finished", ...period() }],
      isTouched,
    );
    for (const each of fields) each.addEventListener("change", recount);
    return [...fields, line];
  }
  /** @param {string} reason */
  const show = async (reason) =>
    fill(address, (await post(`${path}/show`, { reason })).email ?? say("no_address"));
  /** @param {string} reason */
  const save = async (reason) =>
    download(`fivefold-${id}.json`, [
      JSON.stringify(await post(`${path}/export`, { reason }), null, 1),
    ]);

  /** @param {Api.Schemas["GameSummary"]} game */
  const seatCounts = ({ voided, seats }) =>
    !voided && !seats.some((seat) => seat.player.id === id && seat.disqualified);

  // These two leave the page as it is, since drawing it again would hide the address.
  const looking = { signal: visit.signal };
  const always = [
    actButton("void-games", name, forGames("void-games"), visit, () => days(seatCounts)),
    actButton("void-whole", name, forGames("void-games", { whole: true }), visit, () =>
      days((game) => !game.voided),
    ),
    actButton("unvoid-games", name, forGames("unvoid-games"), visit, days),
    actButton("export", name, save, looking),
  ];
  if (player.erased) return always;
  const isRegistered = !player.guest && !player.bot;
  return [
    player.banned && simple("unban"),
    banButton(player, visit),
    ...always,
    isRegistered && simple("rename", () => [field("name", t("field.name"), { value: name })]),
    isRegistered && actButton("show", name, show, looking),
    simple("sign-out"),
    !player.bot && simple("erase", () => [openGames(id, false)]),
  ];
}
