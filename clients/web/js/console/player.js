/** One player, and what can be done about them. */

import { fill, h } from "../parts/dom.js";
import { download } from "../parts/download.js";
import { field } from "../parts/form.js";
import { notify } from "../parts/notices.js";
import { moment, number, t } from "../text/language.js";
import { banText, rulesName } from "../text/wording.js";
import { get, may, post } from "./admin.js";
import { actButton, midnight } from "./ask.js";
import { gamesSection } from "./find.js";
import { sheet } from "./sheet.js";
import { say } from "./texts.js";

/** @typedef {Api.Schemas["Overview"]} Overview */

/** @param {import("../navigation.js").Visit} visit */
export async function playerPage(visit) {
  const { id, signal } = visit;
  /** @type {[Overview, HTMLElement]} */
  const [player, games] = await Promise.all([
    get(`players/${id}`, signal),
    gamesSection({ player: id }, signal),
  ]);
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
    sheet(t("profile.scores"), headings, stats),
    games,
  );
}

/** @param {Overview} player @param {HTMLElement} address @param {import("../navigation.js").Visit} visit */
function actions(player, address, { signal, redraw }) {
  const path = `players/${player.id}`;
  /**
   * @param {import("./ask.js").Kind} kind
   * @param {(value: (name: string) => string) => object} [more] @param {() => HTMLElement[]} [fields]
   */
  const simple = (kind, more, fields) =>
    actButton(
      kind,
      async (reason, value) => {
        await post(`${path}/${kind.replace("change_", "")}`, { reason, ...more?.(value) });
        notify(say("done"));
        redraw();
      },
      signal,
      fields,
    );
  /** @param {string} name @param {string} label @param {string} help */
  const day = (name, label, help) => field(name, label, { type: "date", required: false }, help);

  /** @param {string} reason @param {(name: string) => string} value */
  async function voidGames(reason, value) {
    const period = {
      since: midnight(value("since")) || null,
      until: midnight(value("until"), 1) || null,
    };
    let count = 0;
    for (let done = false; !done; ) {
      /** @type {Api.Schemas["Voided"]} */
      const reply = await post(`${path}/void-games`, { reason, ...period });
      [count, done] = [count + reply.games.length, reply.done !== false];
    }
    notify(say("voided", { count }));
    redraw();
  }
  /** @param {string} reason */
  const show = async (reason) =>
    fill(address, (await post(`${path}/show`, { reason })).email ?? say("no_address"));
  /** @param {string} reason */
  const save = async (reason) =>
    download(`fivefold-${player.id}.json`, [
      JSON.stringify(await post(`${path}/export`, { reason }), null, 1),
    ]);

  const days = () => [
    day("since", say("first_day"), say("optional")),
    day("until", say("last_day"), say("optional")),
  ];
  const always = [
    actButton("void-games", voidGames, signal, days),
    actButton("export", save, signal),
  ];
  if (player.erased) return always;
  const isRegistered = !player.guest && !player.bot;
  return [
    player.banned && simple("unban"),
    simple(
      player.banned ? "change_ban" : "ban",
      (value) => ({ until: midnight(value("until")) || null }),
      () => [day("until", say("ban_end"), say("ban_end_help"))],
    ),
    ...always,
    isRegistered &&
      simple(
        "rename",
        (value) => ({ name: value("name") }),
        () => [field("name", t("field.name"))],
      ),
    isRegistered && actButton("show", show, signal),
    simple("sign-out"),
    !player.bot && simple("erase"),
  ];
}
