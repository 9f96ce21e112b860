/** The page that the link in a confirmation mail opens. Mail filters open it too, so it asks. */

import { api, refusedWith } from "../api/client.js";
import { fill, h } from "../parts/dom.js";
import { actionButton } from "../parts/notices.js";
import { whyLinkIsDead } from "../text/dead-links.js";
import { t } from "../text/language.js";
import { explain, playerName } from "../text/wording.js";

/** @param {import("../navigation.js").Visit} visit */
export function confirmPage({ id: code, signal }) {
  async function outcome() {
    try {
      const name = playerName(await api(signal).confirmEmail(code));
      return h("p", { class: "passed" }, t("confirm.done", { name }));
    } catch (error) {
      if (!refusedWith(error, "invalid_request", "email_taken")) throw error;
      const why = whyLinkIsDead(error);
      return h("p", { class: "fault" }, why ? `${why} ${t("confirm.again")}` : explain(error));
    }
  }
  async function confirm() {
    const onward = h("a", { class: "button", href: "#/account" }, t("account.title"));
    fill(state, await outcome(), onward);
    onward.focus();
  }
  const press = actionButton(t("confirm.yes"), confirm, { class: "button primary" });
  const state = h("div", { class: "flow", role: "status" }, press);
  return h("div", { class: "panel narrow" }, h("h1", {}, t("confirm.title")), state);
}
