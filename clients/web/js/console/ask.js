/** Every action asks for its reason first, and says afterwards whether it was recorded. */

import { Fault, Refusal, refusedWith } from "../api/client.js";
import { askInDialog } from "../parts/confirm.js";
import { h } from "../parts/dom.js";
import { field } from "../parts/form.js";
import { notify } from "../parts/notices.js";
import { get, operator } from "./admin.js";
import { say } from "./texts.js";

/** @typedef {import("./texts.js").Key} Key */
/** @typedef {{[K in Key]: `${K}_help` extends Key ? K : never}[Key]} Kind A text that has its help. */
/** @typedef {(reason: string, value: (name: string) => string) => Promise<unknown>} Deed
 * It may give a text that tells its outcome. */

/**
 * A button that opens the question.
 * @param {Kind} kind @param {string} target what it is done to, in words @param {Deed} deed
 * @param {{signal: AbortSignal, redraw?: () => void}} visit
 * @param {() => import("../parts/dom.js").Child[]} [fields] @param {string} [given] a reason to start from
 */
export function actButton(kind, target, deed, { signal, redraw }, fields = () => [], given = "") {
  function open() {
    const reason = field(
      "reason",
      say("reason"),
      { autocomplete: "off", value: given },
      say("reason_help"),
    );
    const shown = [...fields(), reason];
    /** @param {(name: string) => string} value */
    async function submit(value) {
      const [before] = await latestActions(1);
      const outcome = await deed(value("reason"), value).catch(inServersWords);
      notify(typeof outcome === "string" ? outcome : await outcomeSince(before?.number ?? 0));
      redraw?.();
    }
    const question = target ? `${say(kind)}: ${target}` : say(kind);
    askInDialog({ question, detail: say(`${kind}_help`), yes: say(kind) }, submit, shown, signal);
  }
  return h("button", { class: "button", "data-key": kind, onclick: open }, say(kind));
}

/** @param {number} limit @returns {Promise<Api.Schemas["Action"][]>} */
const latestActions = async (limit) => (await get(`actions?limit=${limit}`)).items;

/** The server accepts an action that changes nothing, but does not record it. @param {number} last */
async function outcomeSince(last) {
  const added = (await latestActions(100)).filter(({ number }) => number > last);
  return say(added.some((action) => action.operator === operator()?.name) ? "done" : "unchanged");
}

/** Where no field is at fault, they say more to an operator than the site's do. @param {unknown} error */
function inServersWords(error) {
  const isVague = refusedWith(error, "invalid_request", "not_finished", "not_found");
  if (isVague && error instanceof Refusal && !error.detail.startsWith("`"))
    throw new Fault(error.detail.replaceAll("`", ""));
  throw error;
}
