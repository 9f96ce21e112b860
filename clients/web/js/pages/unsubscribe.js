/** The page that the link in a reminder opens. Mail filters open it too, so it asks. */

import { once, refusedWith } from "../api/client.js";
import { fill, h } from "../parts/dom.js";
import { actionButton } from "../parts/notices.js";
import { t } from "../text/language.js";

/** @param {import("../navigation.js").Visit} visit */
export function unsubscribePage({ id: code }) {
  async function stop() {
    try {
      await once.request("POST", `/v1/unsubscribe/${code}`);
      fill(state, h("p", { class: "passed" }, t("reminders.off")));
    } catch (error) {
      if (!refusedWith(error, "invalid_request", "not_found")) throw error;
      fill(state, h("p", { class: "fault" }, t("error.not_found")));
    }
  }
  const press = actionButton(t("reminders.stop"), stop, { class: "button primary" });
  const state = h("div", { class: "flow", role: "status" }, press);
  return h("div", { class: "panel narrow" }, h("h1", {}, t("reminders.title")), state);
}
