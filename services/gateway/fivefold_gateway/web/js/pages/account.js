import { read, request } from "../api/http.js";
import { setSession } from "../api/session.js";
import { go } from "../navigation.js";
import { confirmed } from "../parts/confirm.js";
import { h } from "../parts/dom.js";
import { field, form, newPasswordFields } from "../parts/form.js";
import { actionButton, notify } from "../parts/notices.js";
import { pagedList } from "../parts/paged.js";
import { t } from "../text/language.js";
import { playerName } from "../text/wording.js";

/** @param {import("../navigation.js").Visit} visit */
export async function accountPage({ signal }) {
  /** @type {[Api.Me, HTMLElement]} */
  const [account, blocked] = await Promise.all([
    read("/v1/me", signal),
    pagedList(
      "/v1/me/blocks?limit=20",
      (players) => players.map(blockedRow),
      t("account.nobody_blocked"),
      signal,
    ),
  ]);

  /** @param {string} path */
  async function leave(path) {
    await request("DELETE", path);
    go("/");
    setSession(null);
  }
  async function signOut() {
    const words = {
      question: t("sign_out.question"),
      detail: t("sign_out.guest"),
      yes: t("sign_out.title"),
    };
    if (!account.guest || (await confirmed(words, signal))) await leave("/v1/sessions/current");
  }
  async function erase() {
    const words = { question: t("erase.question"), detail: t("erase.detail"), yes: t("erase.yes") };
    if (!(await confirmed(words, signal))) return;
    await leave("/v1/me");
    notify(t("erase.done"));
  }

  return h(
    "div",
    { class: "stack medium" },
    h("h1", {}, t("account.title")),
    h(
      "section",
      { class: "panel flow" },
      h("h2", {}, playerName(account)),
      h("p", {}, account.email ?? t("table.keep")),
      h(
        "div",
        { class: "actions" },
        account.guest &&
          h("a", { class: "button primary", href: "#/register" }, t("register.title")),
        h("a", { class: "button", href: `#/player/${account.id}` }, t("account.profile")),
        actionButton(t("sign_out.title"), signOut),
      ),
    ),
    !account.guest &&
      h("section", { class: "panel" }, h("h2", {}, t("password.title")), passwordForm()),
    h("section", {}, h("h2", {}, t("account.blocked")), blocked),
    h(
      "section",
      { class: "flow" },
      h("h2", {}, t("erase.title")),
      h("p", {}, t("erase.detail")),
      h("div", { class: "actions" }, actionButton(t("erase.start"), erase)),
    ),
  );
}

function passwordForm() {
  /** @param {(name: string) => string} value */
  async function change(value) {
    const body = { current_password: value("current_password"), password: value("password") };
    await request("PUT", "/v1/me/password", { body });
    element.reset();
    notify(t("password.changed"));
  }
  const element = form(t("password.submit"), change, [
    field("current_password", t("field.current_password"), {
      type: "password",
      autocomplete: "current-password",
    }),
    ...newPasswordFields(t("field.new_password")),
  ]);
  return element;
}

/** @param {Api.Player} player */
function blockedRow(player) {
  const unblock = actionButton(t("profile.unblock"), async () => {
    await request("DELETE", `/v1/me/blocks/${player.id}`);
    row.parentElement?.focus();
    row.remove();
  });
  /** @type {HTMLElement} */
  const row = h(
    "li",
    { class: "row" },
    h("strong", { class: "what" }, playerName(player)),
    unblock,
  );
  return row;
}
