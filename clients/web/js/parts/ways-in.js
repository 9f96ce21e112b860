/** What a page offers to a visitor or a guest, as far as the site allows it. */

import { leadToSignIn, mustSignIn, wasWished } from "../api/access.js";
import { site } from "../api/catalogue.js";
import { entrance } from "../navigation.js";
import { t } from "../text/language.js";
import { h } from "./dom.js";
import { complain } from "./notices.js";

/** False where nobody can register. @param {import("./dom.js").Attributes} [attributes] */
export const registerLink = (attributes, text = t("register.title")) =>
  site().registration && h("a", { ...attributes, href: entrance("register") }, text);

/**
 * Wraps an action that needs a player. Where there are no guests, a visitor signs in first, and the
 * action runs by itself when its page is drawn again.
 * @param {string} name tells it from the page's other actions
 * @param {() => Promise<unknown>} action @param {AbortSignal} [signal]
 */
export function asPlayer(name, action, signal) {
  /** A press may come while it runs by itself. @type {Promise<unknown> | undefined} */
  let running;
  async function run() {
    if (mustSignIn()) return leadToSignIn(name);
    running ??= action().finally(() => {
      running = undefined;
    });
    await running;
  }
  // By then the page has been built.
  setTimeout(() => !signal?.aborted && wasWished(name) && run().catch(complain));
  return run;
}
