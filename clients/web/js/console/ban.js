/** The question that bans a player, or changes their ban. */

import { Fault, serverNow } from "../api/client.js";
import { h } from "../parts/dom.js";
import { field } from "../parts/form.js";
import { duration } from "../text/language.js";
import { post } from "./admin.js";
import { actButton } from "./ask.js";
import { openGames } from "./counts.js";
import { localTime } from "./periods.js";
import { say } from "./texts.js";

const DAY = 86_400;

/** @param {Api.Schemas["Overview"]} player @param {import("../navigation.js").Visit} visit */
export function banButton({ id, name, ban }, visit) {
  const present = ban?.until ? localTime(new Date(ban.until)) : "";

  /** @type {import("./ask.js").Deed} */
  async function send(reason, value) {
    const typed = value("until");
    // The field has no seconds, so an end that was left alone is sent as it was.
    const until = typed === present ? ban?.until : typed && new Date(typed).toISOString();
    if (until && Date.parse(until) <= serverNow()) throw new Fault(say("ban_end_past"), "until");
    return post(`players/${id}/ban`, { reason, until: until || null });
  }

  function fields() {
    const attributes = { type: "datetime-local", required: false, value: present };
    const end = field("until", say("ban_end"), attributes, say("ban_end_help"));
    /** @param {string} label @param {number} seconds */
    function length(label, seconds) {
      const onclick = () => {
        const value = seconds ? localTime(new Date(serverNow() + seconds * 1000)) : "";
        for (const input of end.querySelectorAll("input")) input.value = value;
      };
      return h("button", { type: "button", class: "chip", "data-repeats": true, onclick }, label);
    }
    const lengths = [
      length(say("ban_hours"), DAY),
      ...[7 * DAY, 30 * DAY].map((seconds) => length(duration(seconds), seconds)),
      length(say("no_end"), 0),
    ];
    return [end, h("div", { class: "found" }, lengths), !ban && openGames(id, true)];
  }
  return actButton(ban ? "change_ban" : "ban", name, send, visit, fields, ban?.reason);
}
