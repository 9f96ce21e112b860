import { t } from "../text/language.js";
import { h } from "./dom.js";
import { form } from "./form.js";
import { complain } from "./notices.js";

/** @typedef {{question: string, detail: string, yes: string}} Words */

/**
 * Asks before something that cannot be undone. Escape, or the signal, means no.
 * @param {Words} words @param {AbortSignal} signal
 * @returns {Promise<boolean>}
 */
export function confirmed(words, signal) {
  if (signal.aborted) return Promise.resolve(false);
  const answer = (/** @type {string} */ value) => () => dialog.close(value);
  const answers = h(
    "div",
    { class: "actions" },
    h("button", { class: "button", autofocus: true, onclick: answer("no") }, t("cancel")),
    h("button", { class: "button primary", onclick: answer("yes") }, words.yes),
  );
  const dialog = openDialog(words, answers, signal);
  return new Promise((resolve) => {
    dialog.addEventListener("close", () =>
      resolve(dialog.returnValue === "yes" && !signal.aborted),
    );
  });
}

/**
 * Asks with a form. A refusal shows inside it, and what was typed stays.
 * @param {Words} words @param {(value: (name: string) => string) => Promise<void>} submit
 * @param {import("./dom.js").Child[]} fields @param {AbortSignal} signal
 */
export function askInDialog(words, submit, fields, signal) {
  const close = () => dialog.close();
  /** Whoever has closed it without waiting must still hear of a failure. @param {unknown} error */
  function fail(error) {
    if (dialog.open) throw error;
    complain(error);
  }
  const answers = form(words.yes, (value) => submit(value).then(close, fail), fields);
  answers.append(h("button", { type: "button", class: "button", onclick: close }, t("cancel")));
  const dialog = openDialog(words, answers, signal);
}

/** @param {Words} words @param {HTMLElement} answers @param {AbortSignal} signal
 * @returns {HTMLDialogElement} */
function openDialog({ question, detail }, answers, signal) {
  const dialog = h(
    "dialog",
    {
      "aria-labelledby": "question",
      "aria-describedby": "consequence",
      onclose: () => dialog.remove(),
    },
    h("h2", { id: "question" }, question),
    h("p", { id: "consequence" }, detail),
    answers,
  );
  document.body.append(dialog);
  dialog.showModal();
  signal.addEventListener("abort", () => dialog.close());
  return dialog;
}
