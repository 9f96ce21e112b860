import { once, Refusal, refusedWith } from "../api/client.js";
import { withdrawIfLeaving } from "../api/start.js";
import { entrance, go } from "../navigation.js";
import { h } from "../parts/dom.js";
import { field, form } from "../parts/form.js";
import { me, setSession } from "../state/session.js";
import { t } from "../text/language.js";

/** @param {import("../navigation.js").Visit} visit */
export function signInPage({ query }) {
  /** @param {(name: string) => string} value */
  async function signIn(value) {
    const body = { login: value("login"), password: value("password") };
    try {
      const session = await once.request("POST", "/v1/sessions", body);
      await withdrawIfLeaving();
      setSession(session);
    } catch (error) {
      // Here this code means something other than it does at the table.
      if (refusedWith(error, "unauthenticated")) throw new Refusal("wrong_password", "");
      throw error;
    }
    go(query.get("next") ?? "/");
  }
  return h(
    "div",
    { class: "panel narrow" },
    h("h1", {}, t("sign_in.title")),
    me()?.guest && h("p", {}, t("sign_in.as_guest")),
    form(t("sign_in.submit"), signIn, [
      field("login", t("field.login"), { autocomplete: "username", autocapitalize: "none" }),
      field("password", t("field.password"), {
        type: "password",
        autocomplete: "current-password",
      }),
    ]),
    h("p", {}, h("a", { href: "#/reset" }, t("reset.title"))),
    h(
      "p",
      {},
      t("sign_in.no_account"),
      " ",
      h("a", { href: entrance("register") }, t("register.title")),
    ),
  );
}
