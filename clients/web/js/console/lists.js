/** The record, the fair-play leads and the dead letters. */

import { once } from "../api/client.js";
import { h } from "../parts/dom.js";
import { moment, number, signed, t } from "../text/language.js";
import { get, may, post } from "./admin.js";
import { actButton } from "./ask.js";
import { pagedSheet, playerLink, sheet } from "./sheet.js";
import { say } from "./texts.js";

/** @typedef {import("../navigation.js").Visit} Visit */
/** @typedef {"luck" | "accuracy" | "early_forfeits" | "few_opponents" | "new_accounts"} Doubt */

const WINS = /** @type {const} */ ([
  "wins",
  "wins_by_early_forfeit",
  "wins_against_few",
  "wins_against_new",
]);
const ON_GAMES = ["void", "unvoid", "unrate"];
const ON_RECEIVERS = ["add_webhook", "remove_webhook", "retry_deliveries"];

/** @param {string} title @param {import("../parts/dom.js").Child[]} parts */
const page = (title, ...parts) => h("div", { class: "stack" }, h("h1", {}, title), parts);

/** @param {Visit} visit */
export async function recordPage({ signal }) {
  /** @type {Api.Page<Api.Schemas["Receiver"]>} */
  const { items: receivers } = await get("webhooks", signal);
  /** @type {Map<string, Promise<string>>} */
  const names = new Map();

  /** The link shows the id until the name has come, and keeps it if that fails.
   * @param {string} href @param {string} id @param {() => Promise<{name: string}>} read
   * @param {(name: string) => string} [word] */
  function namedLink(href, id, read, word = (name) => name) {
    const link = h("a", { href }, word(id));
    const name =
      names.get(id) ??
      read().then(
        ({ name }) => name,
        () => id,
      );
    names.set(id, name);
    name.then((found) => link.replaceChildren(h("bdi", {}, word(found))));
    return link;
  }

  /** @param {string} id */
  function receiverLink(id) {
    const receiver = receivers.find((one) => one.id === id);
    if (!receiver && id !== "mail") return `${say("removed_webhook")} (${id})`;
    return h("a", { href: "#/deliveries" }, receiver?.url ?? say("mail"));
  }

  /** @param {Api.Schemas["Action"]} action */
  function targetOf({ type, target: id, player }) {
    if (player && type === "close_report")
      return h("span", {}, say("report_about"), " ", playerLink(player));
    if (player) return playerLink(player);
    if (ON_GAMES.includes(type)) return h("a", { href: `#/game/${id}` }, id);
    if (ON_RECEIVERS.includes(type)) return receiverLink(id);
    if (!type.includes("tournament")) return id;
    return namedLink(`#/tournament/${id}`, id, () => once.tournament(id));
  }

  /** @param {string} id */
  const disqualifiedLink = (id) =>
    namedLink(
      `#/player/${id}`,
      id,
      () => get(`players/${id}`, signal),
      (name) => t("terms.disqualified", { names: name }),
    );

  /** @param {Api.Schemas["Action"]} action */
  function cellsOf(action) {
    const { at, operator, via, type, reason, until, voids } = action;
    return [
      moment(at),
      [h("bdi", {}, operator), " ", h("small", {}, via)],
      [h("code", {}, type), until && h("small", {}, ` → ${moment(until)}`)],
      [
        targetOf(action),
        ...(voids?.disqualified ?? []).map((id) => h("div", {}, disqualifiedLink(id))),
      ],
      h("bdi", {}, reason),
    ];
  }
  const headings = [say("time"), say("operator"), say("action"), say("target"), say("reason")];
  return page(
    say("record"),
    await pagedSheet("actions?limit=50", say("record"), headings, cellsOf, signal),
  );
}

/** @param {Visit} visit */
export async function leadsPage({ signal }) {
  /** @type {Api.Schemas["Leads"]} */
  const { at, items } = await get("leads", signal);
  if (!at) return page(say("leads"), h("p", {}, say("leads_never")));
  const rows = items.map((lead) => [
    playerLink(lead.player),
    lead.reasons.map((reason) => say(/** @type {Doubt} */ (reason))).join(", "),
    ...[number(lead.cards, 1), signed(lead.luck_per_card), number(lead.mistakes_per_card, 2)],
    ...WINS.map((count) => number(lead[count] ?? 0)),
  ]);
  const headings = [
    say("player"),
    say("doubt"),
    say("cards"),
    say("luck_per_card"),
    say("mistakes_per_card"),
    ...WINS.map((count) => say(count)),
  ];
  return page(
    say("leads"),
    h("p", {}, say("leads_as_of", { time: moment(at) })),
    sheet(say("leads"), headings, rows),
  );
}

/** @param {Visit} visit */
export async function lettersPage(visit) {
  /** @type {Api.Page<Api.Schemas["Letter"]>} */
  const { items } = await get("dead-letters", visit.signal);
  const rows = items.map(({ id, at, game, command, reason }) => {
    /** @param {string} why */
    const discard = (why) => post("dead-letters/discard", { ids: [id], reason: why });
    return [
      moment(at),
      game,
      command,
      reason,
      may("admin") &&
        actButton(
          "discard",
          [command, game, moment(at)].filter(Boolean).join(" · "),
          discard,
          visit,
        ),
    ];
  });
  const headings = [say("time"), say("target"), say("command"), say("reason"), say("action")];
  return page(say("letters"), sheet(say("letters"), headings, rows));
}
