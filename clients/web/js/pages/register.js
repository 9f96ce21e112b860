import { site } from "../api/catalogue.js";
import { ConnectionError, once, read, refusedWith } from "../api/client.js";
import { entrance, go } from "../navigation.js";
import { ownersLinks } from "../parts/brand.js";
import { h } from "../parts/dom.js";
import { field, form, newPasswordFields } from "../parts/form.js";
import { actionButton, complain, notify } from "../parts/notices.js";
import { me, setSession } from "../state/session.js";
import { recall, remember } from "../storage.js";
import { language, t } from "../text/language.js";

/** @param {import("../navigation.js").Visit} visit */
export async function registerPage({ query, signal }) {
  const player = me();
  if (player && !player.guest)
    return h(
      "div",
      { class: "panel narrow flow" },
      h("h1", {}, t("register.title")),
      h("p", {}, t("register.signed_in", { name: player.name })),
      h("a", { class: "button", href: "#/account" }, t("account.title")),
    );
  if (!site().registration)
    return h(
      "div",
      { class: "panel narrow flow" },
      h("h1", {}, t("register.closed")),
      h("p", {}, t("register.closed_help")),
      h("a", { class: "button", href: entrance("sign-in") }, t("sign_in.title")),
    );
  const captcha = site().captcha ? new Captcha(signal) : null;
  await captcha?.show();

  /** @param {(name: string) => string} value */
  async function register(value) {
    const body = {
      name: value("name"),
      email: value("email"),
      password: value("password"),
      language: language(),
      captcha_id: captcha?.id,
      captcha_answer: captcha ? value("captcha").replace(/\s/g, "") : undefined,
    };
    /** @type {Api.Session} */
    let session;
    const isRepeat = recall("registering") === body.email;
    // Noted first, since a reload can cut the request short too.
    remember("registering", body.email);
    try {
      session = await once.request("POST", "/v1/players", body);
    } catch (error) {
      const own = await ownAccount(error, body, isRepeat);
      if (!own && !refusedWith(error, "name_taken", "invalid_request", "rate_limited"))
        captcha?.renew().catch(complain);
      if (!own) throw error;
      session = own;
    }
    latest = undefined;
    remember("registering", null);
    go(query.get("next") ?? "/", { replace: true });
    setSession(session);
    const done = site().password_reset ? "register.done_mailed" : "register.done";
    notify(t(done, { name: session.player.name }));
  }

  const toRead = ownersLinks(["terms", "privacy"]);
  return h(
    "div",
    { class: "panel narrow" },
    h("h1", {}, t("register.title")),
    player && h("p", {}, t("register.keeps")),
    form(t("register.submit"), register, [
      field("name", t("field.name"), { autocomplete: "username" }, t("field.name_help")),
      field(
        "email",
        t("field.email"),
        { inputmode: "email", autocomplete: "email", autocapitalize: "none" },
        t("field.email_help"),
      ),
      ...newPasswordFields(t("field.password")),
      captcha?.element,
      toRead.length > 0 && h("p", { class: "to-read" }, t("register.read_first"), toRead),
    ]),
    h(
      "p",
      {},
      t("register.have_account"),
      " ",
      h("a", { href: entrance("sign-in") }, t("sign_in.title")),
    ),
  );
}

/**
 * A try whose reply was lost may have made the account. Then its name is taken by its own player.
 * @param {unknown} error @param {{email: string, password: string}} form
 * @param {boolean} isRepeat the outcome of an earlier try with this address is unknown
 * @returns {Promise<Api.Session | null>}
 */
async function ownAccount(error, { email, password }, isRepeat) {
  const isUnknown = error instanceof ConnectionError || refusedWith(error, "unavailable");
  if (!isUnknown && !isRepeat) remember("registering", null);
  if (!(isUnknown || isRepeat) || refusedWith(error, "invalid_request", "rate_limited"))
    return null;
  return once.request("POST", "/v1/sessions", { login: email, password }).catch(() => null);
}

const CAPTCHA_LIFE_MS = 9 * 60_000;

/** It outlasts the page, which a change of language draws anew.
 * @type {(Api.Captcha & {at: number}) | undefined} */
let latest;

class Captcha {
  id = "";
  #signal;
  #image = h("img", { alt: t("captcha.image") });
  #audio = h("audio", { controls: true, preload: "none", "aria-label": t("captcha.audio") });
  #answer = field("captcha", t("captcha.label"), {
    inputmode: "numeric",
    autocomplete: "off",
    maxlength: 16,
  });

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.#signal = signal;
    const another = actionButton(t("captcha.another"), () => this.renew(), {
      class: "button quiet",
    });
    this.element = h(
      "div",
      { class: "captcha" },
      h("div", { class: "actions" }, this.#image, another),
      h("p", { class: "help" }, t("captcha.audio")),
      this.#audio,
      this.#answer,
    );
  }

  async renew() {
    latest = undefined;
    await this.show();
    for (const input of this.#answer.querySelectorAll("input")) input.value = "";
  }

  async show() {
    const isFresh = latest && Date.now() - latest.at < CAPTCHA_LIFE_MS;
    const shown = isFresh
      ? latest
      : { ...(await read("/v1/captcha", this.#signal)), at: Date.now() };
    latest = shown;
    [this.id, this.#image.src, this.#audio.src] = [shown.id, shown.image, shown.audio];
  }
}
