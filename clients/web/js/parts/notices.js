/** Short messages that come and go, and buttons that report their own failure with one. */

import { ConnectionError, isAbort, Refusal } from "../api/client.js";
import { t } from "../text/language.js";
import { explain } from "../text/wording.js";
import { h, slot } from "./dom.js";

const SHOWN_MS = 7000;

/** @param {string} text @param {{href?: string, fault?: boolean}} [options] */
export function notify(text, { href, fault } = {}) {
  const dismiss = () => notice.remove();
  const notice = h(
    "p",
    { class: fault ? "notice fault" : "notice", onclick: dismiss },
    href ? h("a", { href }, text) : text,
  );
  slot("notices").replaceChildren(notice);
  setTimeout(dismiss, SHOWN_MS);
}

export const clearNotices = () => slot("notices").replaceChildren();

// A complaint is about the page on which it was made.
addEventListener("hashchange", () => document.querySelector("#notices .fault")?.remove());

export const reportDelay = () => notify(t("prompt.delayed"), { fault: true });

/** The server said no, or nothing. @param {unknown} error */
export const isExpected = (error) => error instanceof Refusal || error instanceof ConnectionError;

/** @param {unknown} error */
export function complain(error) {
  if (isAbort(error)) return;
  if (!isExpected(error)) reportError(error);
  notify(explain(error), { fault: true });
}

/**
 * A button that ignores clicks while its action runs.
 * @param {string} label @param {(click: MouseEvent) => unknown} action
 * @param {import("./dom.js").Attributes} [attributes]
 */
export function actionButton(label, action, attributes = {}) {
  const button = h(
    "button",
    { type: "button", class: "button", "data-key": label, ...attributes },
    label,
  );
  button.addEventListener("click", async (click) => {
    if (button.ariaDisabled === "true") return;
    button.setAttribute("aria-disabled", "true");
    try {
      await action(click);
    } catch (error) {
      complain(error);
    }
    button.removeAttribute("aria-disabled");
  });
  return button;
}
