import { t } from "../text/language.js";
import { h } from "./dom.js";
import { form } from "./form.js";

/**
 * Asks before something that cannot be undone. Escape, or the signal, means no.
 * @param {{question: string, detail: string, yes: string}} words @param {AbortSignal} signal
 * @returns {Promise<boolean>}
 */
export function confirmed({ question, detail, yes }, signal) {
  const answer = (/** @type {string} */ value) => () => dialog.close(value);
  const dialog = h(
    "dialog",
    { "aria-labelledby": "question", "aria-describedby": "consequence" },
    h("h2", { id: "question" }, question),
    h("p", { id: "consequence" }, detail),
    h(
      "div",
      { class: "actions" },
      h("button", { class: "button", autofocus: true, onclick: answer("no") }, t("cancel")),
      h("button", { class: "button primary", onclick: answer("yes") }, yes),
    ),
  );
  if (signal.aborted) return Promise.resolve(false);
  document.body.append(dialog);
  dialog.showModal();
  signal.addEventListener("abort", answer("no"));
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes" && !signal.aborted);
    });
  });
}

/**
 * Asks with a form. A refusal shows inside it, and what was typed stays.
 * @param {{question: string, detail: string, yes: string}} words
 * @param {(value: (name: string) => string) => Promise<void>} submit
 * @param {import("./dom.js").Child[]} fields @param {AbortSignal} signal
 */
export function askInDialog({ question, detail, yes }, submit, fields, signal) {
  const close = () => dialog.close();
  const answers = form(yes, (value) => submit(value).then(close), fields);
  answers.append(h("button", { type: "button", class: "button", onclick: close }, t("cancel")));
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
  signal.addEventListener("abort", close);
}
