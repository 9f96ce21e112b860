/** A forgotten password: asking for the e-mail, and the page that its link opens. */

import { site } from "../api/catalogue.js";
import { request } from "../api/http.js";
import { setSession } from "../api/session.js";
import { go } from "../navigation.js";
import { h } from "../parts/dom.js";
import { field, form, newPasswordFields } from "../parts/form.js";
import { notify } from "../parts/notices.js";
import { language, t } from "../text/language.js";

/** @param {import("../navigation.js").Visit} visit */
export async function resetPage({ id: code, signal }) {
  if (code) return newPassword(code);
  const outcome = h("p", { class: "passed", role: "status" });
  /** @param {(name: string) => string} value */
  async function ask(value) {
    const body = { login: value("login"), language: language() };
    await request("POST", "/v1/password-resets", { body, anonymous: true });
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
    (await site(signal)).password_reset
      ? [form(t("reset.submit"), ask, [login]), outcome]
      : h("p", {}, t("reset.no_mail")),
  );
}

/** @param {string} code */
function newPassword(code) {
  /** @param {(name: string) => string} value */
  async function save(value) {
    const body = { code, password: value("password") };
    setSession(await request("POST", "/v1/password-resets/confirm", { body, anonymous: true }));
    notify(t("password.changed"));
    go("/", { replace: true });
  }
  return h(
    "div",
    { class: "panel narrow" },
    h("h1", {}, t("field.new_password")),
    form(t("password.submit"), save, newPasswordFields(t("field.new_password"))),
  );
}
