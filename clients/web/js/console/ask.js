/** Every action asks for its reason first. */

import { Refusal, refusedWith } from "../api/client.js";
import { h } from "../parts/dom.js";
import { field, form } from "../parts/form.js";
import { t } from "../text/language.js";
import { say } from "./texts.js";

/** @typedef {keyof typeof import("./texts.js").en} Key */
/** @typedef {{[K in Key]: `${K}_help` extends Key ? K : never}[Key]} Kind A text that has its help. */
/** @typedef {(reason: string, value: (name: string) => string) => Promise<unknown>} Deed */

/**
 * A button that opens the question. A refusal shows inside it, and what was typed stays.
 * @param {Kind} kind @param {Deed} deed @param {AbortSignal} signal
 * @param {() => HTMLElement[]} [fields]
 */
export function actButton(kind, deed, signal, fields = () => []) {
  function open() {
    /** @param {(name: string) => string} value */
    async function submit(value) {
      try {
        await deed(value("reason"), value);
      } catch (error) {
        // The server's own words say more to an operator than the site's do.
        if (
          error instanceof Refusal &&
          refusedWith(error, "invalid_request", "not_finished", "not_found")
        )
          throw new Refusal("in_its_words", error.detail.replaceAll("`", ""));
        throw error;
      }
      dialog.close();
    }
    const reason = field(
      "reason",
      say("reason"),
      { maxlength: 500, autocomplete: "off" },
      say("reason_help"),
    );
    const question = form(say(kind), submit, [...fields(), reason]);
    question.append(
      h("button", { type: "button", class: "button", onclick: () => dialog.close() }, t("cancel")),
    );
    const dialog = h(
      "dialog",
      { "aria-labelledby": "question", onclose: () => dialog.remove() },
      h("h2", { id: "question" }, say(kind)),
      h("p", {}, say(`${kind}_help`)),
      question,
    );
    document.body.append(dialog);
    dialog.showModal();
    signal.addEventListener("abort", () => dialog.close());
  }
  return h("button", { class: "button", "data-key": kind, onclick: open }, say(kind));
}

/** Midnight here, at the start of a day or of a later one; empty for no day.
 * @param {string | null} day such as 2026-12-24 */
export function midnight(day, daysLater = 0) {
  const moment = new Date(`${day}T00:00`);
  moment.setDate(moment.getDate() + daysLater);
  return Number.isNaN(moment.getTime()) ? "" : moment.toISOString();
}
