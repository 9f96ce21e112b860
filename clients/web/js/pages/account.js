import { isAdmitted } from "../api/access.js";
import { site } from "../api/catalogue.js";
import { api, Fault, once, refusedWith } from "../api/client.js";
import { signOut } from "../api/sessions.js";
import { go } from "../navigation.js";
import { askInDialog, confirmed } from "../parts/confirm.js";
import { h } from "../parts/dom.js";
import { download } from "../parts/download.js";
import { field, form, newPasswordFields, tick } from "../parts/form.js";
import { inTurn } from "../parts/in-turn.js";
import { actionButton, complain, notify } from "../parts/notices.js";
import { pagedList } from "../parts/paged.js";
import { registerLink } from "../parts/ways-in.js";
import { connection, onConnection } from "../state/connection.js";
import { activeGames } from "../state/mine.js";
import { onRenamed, rename } from "../state/players.js";
import { setSession } from "../state/session.js";
import { language, t } from "../text/language.js";
import { isErased, playerName } from "../text/wording.js";

const POLL_MS = 10_000;

/** @param {import("../navigation.js").Visit} visit @param {Api.Player} player */
export async function accountPage({ signal, redraw }, player) {
  // Whoever leaves a shared computer must be able to sign out, whatever the network does.
  if (connection() === "lost") {
    onConnection((state) => state === "lost" || redraw(), signal);
    return h(
      "div",
      { class: "panel narrow flow" },
      h("h1", {}, t("account.title")),
      h("p", {}, t("error.offline")),
      signOutButton(player, signal),
    );
  }
  const hasMail = site().password_reset;
  let isLoading = true;
  onConnection((state) => isLoading && state === "lost" && redraw(), signal);
  const [account, blocked] = await Promise.all([
    api(signal).me(),
    isAdmitted() &&
      pagedList(
        "/v1/me/blocks?limit=20",
        (players) => players.map(blockedRow),
        t("account.nobody_blocked"),
        signal,
      ),
  ]);
  isLoading = false;

  // A mailed link opens in another tab, or on another device.
  async function lookAgain() {
    if (setByLinks(await once.me()) !== setByLinks(account) && !signal.aborted) redraw();
  }
  // A look that fails is followed by the next.
  const look = () => document.hidden || lookAgain().catch(() => {});
  addEventListener("focus", look, { signal });
  const poll = setInterval(look, POLL_MS);
  signal.addEventListener("abort", () => clearInterval(poll));
  onRenamed(({ name }) => isErased(name) || redraw(), signal);

  return h(
    "div",
    { class: "stack medium" },
    h("h1", {}, t("account.title")),
    h(
      "section",
      { class: "panel flow" },
      h("h2", {}, playerName(account)),
      h("p", {}, account.email ?? whyNoAddress(account)),
      hasMail && Boolean(account.email) && confirmationState(account, redraw),
      hasMail && account.email_confirmed && reminderSwitch(account),
      h(
        "div",
        { class: "actions" },
        account.guest && registerLink({ class: "button primary" }),
        isAdmitted() &&
          h("a", { class: "button", href: `#/player/${account.id}` }, t("account.profile")),
        actionButton(t("account.download"), async () =>
          download(`${site().name.toLowerCase()}-${account.id}.json`, [
            JSON.stringify(await once.myData(), null, 1),
          ]),
        ),
        signOutButton(account, signal),
      ),
    ),
    !account.guest &&
      !account.name_locked &&
      h("section", { class: "panel" }, h("h2", {}, t("rename.title")), nameForm(account)),
    Boolean(account.email) && [
      h("section", { class: "panel" }, h("h2", {}, t("email.title")), emailForm(hasMail, redraw)),
      h("section", { class: "panel" }, h("h2", {}, t("password.title")), passwordForm(redraw)),
    ],
    blocked && h("section", {}, h("h2", {}, t("account.blocked")), blocked),
    h(
      "section",
      { class: "flow" },
      h("h2", {}, t("erase.title")),
      h("p", {}, t("erase.detail")),
      h(
        "div",
        { class: "actions" },
        actionButton(t("erase.start"), () => askToErase(account, signal)),
      ),
    ),
  );
}

/** @param {Api.Me} account */
function whyNoAddress({ external, guest }) {
  if (external) return t("account.external");
  return guest && t(site().registration ? "table.keep" : "account.guest");
}

/** @param {Api.Player} player @param {AbortSignal} signal */
function signOutButton({ guest }, signal) {
  const words = {
    question: t("sign_out.question"),
    detail: t("sign_out.guest"),
    yes: t("sign_out.title"),
  };
  return actionButton(words.yes, async () => {
    if (guest && !(await confirmed(words, signal))) return;
    go("/");
    signOut();
  });
}

/** @param {Api.Me} account @param {AbortSignal} signal */
function askToErase(account, signal) {
  const count = activeGames().length;
  const words = {
    question: t("erase.question", { name: playerName(account) }),
    detail: `${t("erase.detail")} ${count ? t("erase.games", { count }) : ""}`,
    yes: t("erase.yes"),
  };
  // Guests, and players who sign in elsewhere, have neither an address nor a password.
  const login = account.email;
  /** @param {(name: string) => string} value */
  async function erase(value) {
    if (login)
      await once
        .request("POST", "/v1/sessions", { login, password: value("password") })
        .catch((error) => {
          if (!refusedWith(error, "unauthenticated")) throw error;
          throw new Fault(t("fault.current_password"), "password");
        });
    await once.request("DELETE", "/v1/me");
    go("/");
    setSession(null);
    notify(t("erase.done"));
  }
  const attributes = { id: "erase-password", type: "password", autocomplete: "current-password" };
  askInDialog(words, erase, [login && field("password", t("erase.password"), attributes)], signal);
}

/** What a mailed link can change. @param {Api.Me} account */
const setByLinks = ({ email, email_confirmed, pending_email, reminders }) =>
  String([email, email_confirmed, pending_email, reminders]);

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
function reminderSwitch(account) {
  const save = inTurn(async () => {
    await once.setReminders(box.checked, { language: language() });
    account.reminders = box.checked;
    notify(t(box.checked ? "reminders.on" : "reminders.off"));
  });
  const onchange = () =>
    save().catch((error) => {
      box.checked = Boolean(account.reminders);
      complain(error);
    });
  const box = h("input", { type: "checkbox", checked: Boolean(account.reminders), onchange });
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
