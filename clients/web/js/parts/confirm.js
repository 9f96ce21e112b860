import { t } from "../text/language.js";
import { h } from "./dom.js";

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
