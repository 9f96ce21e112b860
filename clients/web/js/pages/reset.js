/** A forgotten password: asking for the e-mail, and the page that its link opens. */

import { site } from "../api/catalogue.js";
import { Fault, once, refusedWith } from "../api/client.js";
import { prepareToSwitch } from "../api/sessions.js";
import { go } from "../navigation.js";
import { confirmed } from "../parts/confirm.js";
import { h } from "../parts/dom.js";
import { field, form, newPasswordFields } from "../parts/form.js";
import { notify } from "../parts/notices.js";
import { me, setSession } from "../state/session.js";
import { whyLinkIsDead } from "../text/dead-links.js";
import { language, t } from "../text/language.js";
import { playerName } from "../text/wording.js";

/** @param {import("../navigation.js").Visit} visit */
export async function resetPage({ id: code, signal }) {
  if (code) return newPassword(code, signal);
  const outcome = h("p", { class: "passed", role: "status" });
  /** @param {(name: string) => string} value */
  async function ask(value) {
    const body = { login: value("login"), language: language() };
    await once.request("POST", "/v1/password-resets", body);
    outcome.textContent = t("reset.sent");
  }
  const login = field("login", t("field.login"), {
    autocomplete: "username",
    autocapitalize: "none",
  });
  return h(
    "div",
    { class: "panel narrow" },
    h("h1", {}, t("reset.title")),
    site().password_reset
      ? [form(t("reset.submit"), ask, [login]), outcome]
      : h("p", {}, t("reset.no_mail")),
  );
}

/** @param {string} code @param {AbortSignal} signal */
async function newPassword(code, signal) {
  const heading = h("h1", {}, t("field.new_password"));
  /** @type {Api.Player} */
  let player;
  try {
    player = await once.request("POST", "/v1/password-resets/check", { code });
  } catch (error) {
    if (!refusedWith(error, "invalid_request")) throw error;
    const again = h("a", { class: "button primary", href: "#/reset" }, t("reset.again"));
    const why = h("p", {}, whyLinkIsDead(error) || t("dead_link.replaced"));
    return h("div", { class: "panel narrow" }, heading, why, again);
  }
  const name = playerName(player);
  const words = {
    question: t("reset.guest_question"),
    detail: t("reset.guest", { name }),
    yes: t("reset.guest_yes"),
  };

  /** @param {(name: string) => string} value */
  async function save(value) {
    if (me()?.guest && !(await confirmed(words, signal))) return;
    const body = { code, password: value("password") };
    const session = await once
      .request("POST", "/v1/password-resets/confirm", body)
      .catch((error) => {
        throw whyLinkIsDead(error) ? new Fault(whyLinkIsDead(error)) : error;
      });
    await prepareToSwitch();
    go("/", { replace: true });
    setSession(session);
    notify(t("password.changed"));
  }
  return h(
    "div",
    { class: "panel narrow" },
    heading,
    h("p", {}, t("reset.for", { name })),
    me()?.guest && h("p", { class: "fault" }, words.detail),
    form(t("password.submit"), save, newPasswordFields(t("field.new_password"))),
  );
}
