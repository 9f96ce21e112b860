import { site } from "../api/catalogue.js";
import { api, once } from "../api/client.js";
import { withdrawIfLeaving } from "../api/start.js";
import { go } from "../navigation.js";
import { confirmed } from "../parts/confirm.js";
import { h } from "../parts/dom.js";
import { download } from "../parts/download.js";
import { field, form, newPasswordFields, tick } from "../parts/form.js";
import { inTurn } from "../parts/in-turn.js";
import { actionButton, complain, notify } from "../parts/notices.js";
import { pagedList } from "../parts/paged.js";
import { onRenamed, rename } from "../state/players.js";
import { setSession } from "../state/session.js";
import { language, t } from "../text/language.js";
import { isErased, playerName } from "../text/wording.js";

/** @param {import("../navigation.js").Visit} visit */
export async function accountPage({ signal, redraw }) {
  const [account, { password_reset: hasMail }, blocked] = await Promise.all([
    api(signal).me(),
    site(signal),
    pagedList(
      "/v1/me/blocks?limit=20",
      (players) => players.map(blockedRow),
      t("account.nobody_blocked"),
      signal,
    ),
  ]);

  // A mailed link opens in another tab, or on another device.
  async function lookAgain() {
    if (addressesOf(await api(signal).me()) !== addressesOf(account)) redraw();
  }
  addEventListener("focus", () => lookAgain().catch(complain), { signal });
  onRenamed(({ name }) => isErased(name) || redraw(), signal);

  /** @param {string} path */
  async function leave(path) {
    await once.request("DELETE", path);
    go("/");
    setSession(null);
  }
  async function signOut() {
    const words = {
      question: t("sign_out.question"),
      detail: t("sign_out.guest"),
      yes: t("sign_out.title"),
    };
    if (account.guest && !(await confirmed(words, signal))) return;
    await withdrawIfLeaving();
    await leave("/v1/sessions/current");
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
      h("p", {}, account.email ?? t(account.external ? "account.external" : "table.keep")),
      hasMail && Boolean(account.email) && confirmationState(account, redraw),
      hasMail && account.email_confirmed && reminderSwitch(account),
      h(
        "div",
        { class: "actions" },
        account.guest &&
          h("a", { class: "button primary", href: "#/register" }, t("register.title")),
        h("a", { class: "button", href: `#/player/${account.id}` }, t("account.profile")),
        actionButton(t("account.download"), async () =>
          download(`fivefold-${account.id}.json`, [JSON.stringify(await once.myData(), null, 1)]),
        ),
        actionButton(t("sign_out.title"), signOut),
      ),
    ),
    !account.guest &&
      h("section", { class: "panel" }, h("h2", {}, t("rename.title")), nameForm(account)),
    Boolean(account.email) && [
      h("section", { class: "panel" }, h("h2", {}, t("email.title")), emailForm(hasMail, redraw)),
      h("section", { class: "panel" }, h("h2", {}, t("password.title")), passwordForm(redraw)),
    ],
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

/** @param {Api.Me} account */
const addressesOf = ({ email, email_confirmed, pending_email }) =>
  String([email, email_confirmed, pending_email]);

/** Whether a link has gone out, by what the server says now. */
async function notifyOfLink() {
  const { email_confirmed, pending_email } = await once.me();
  notify(t(pending_email || !email_confirmed ? "email.sent" : "email.kept"));
}

/** @param {Api.Me} account @param {() => void} redraw */
function confirmationState({ email_confirmed, pending_email }, redraw) {
  if (email_confirmed && !pending_email) return h("p", { class: "passed" }, t("email.confirmed"));
  async function resend() {
    await once.request("POST", "/v1/email-confirmations", { language: language() });
    redraw();
    await notifyOfLink();
  }
  return h(
    "div",
    { class: "actions" },
    h(
      "p",
      {},
      pending_email ? t("email.pending", { email: pending_email }) : t("email.unconfirmed"),
    ),
    actionButton(t("email.resend"), resend, { class: "button quiet" }),
  );
}

/** @param {Api.Me} account */
function reminderSwitch({ reminders }) {
  const save = inTurn(async () => {
    await once.setReminders(box.checked, { language: language() });
    reminders = box.checked;
    notify(t(reminders ? "reminders.on" : "reminders.off"));
  });
  const onchange = () =>
    save().catch((error) => {
      box.checked = Boolean(reminders);
      complain(error);
    });
  const box = h("input", { type: "checkbox", checked: Boolean(reminders), onchange });
  return tick(box, t("reminders.title"), t("reminders.help"));
}

/** @param {Api.Me} account */
function nameForm(account) {
  /** @param {(name: string) => string} value */
  async function change(value) {
    await once.changeName(value("name"));
    element.reset();
    rename(await once.me());
    notify(t("rename.done"));
  }
  const attributes = { autocomplete: "nickname", value: account.name };
  const element = form(t("rename.submit"), change, [
    field("name", t("field.name"), attributes, t("rename.help")),
  ]);
  return element;
}

/** @param {boolean} hasMail @param {() => void} redraw */
function emailForm(hasMail, redraw) {
  /** @param {(name: string) => string} value */
  async function change(value) {
    await once.changeEmail(value("email"), value("current_password"), { language: language() });
    element.reset();
    redraw();
    if (hasMail) await notifyOfLink();
    else notify(t("email.changed"));
  }
  const element = form(t("email.submit"), change, [
    field("email", t("field.new_email"), {
      inputmode: "email",
      autocomplete: "email",
      autocapitalize: "none",
    }),
    field("current_password", t("field.password"), {
      id: "email-password",
      type: "password",
      autocomplete: "current-password",
    }),
  ]);
  return element;
}

/** @param {() => void} redraw */
function passwordForm(redraw) {
  /** @param {(name: string) => string} value */
  async function change(value) {
    const body = { current_password: value("current_password"), password: value("password") };
    await once.request("PUT", "/v1/me/password", body);
    element.reset();
    // It cancels an address that was waiting for its link.
    redraw();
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
    await once.request("DELETE", `/v1/me/blocks/${player.id}`);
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
