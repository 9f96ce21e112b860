/** The page that the link in a confirmation mail opens. */

import { api, refusedWith } from "../api/client.js";
import { h } from "../parts/dom.js";
import { t } from "../text/language.js";
import { explain, playerName } from "../text/wording.js";

/** @param {import("../navigation.js").Visit} visit */
export async function confirmPage({ id: code, signal }) {
  let outcome;
  try {
    const name = playerName(await api(signal).confirmEmail(code));
    outcome = h("p", { class: "passed" }, t("confirm.done", { name }));
  } catch (error) {
    if (!refusedWith(error, "invalid_request", "email_taken")) throw error;
    const text = refusedWith(error, "email_taken") ? explain(error) : t("confirm.dead");
    outcome = h("p", { class: "fault" }, text);
  }
  const onward = h("a", { class: "button", href: "#/account" }, t("account.title"));
  return h("div", { class: "panel narrow" }, h("h1", {}, t("confirm.title")), outcome, onward);
}
