import { site } from "../api/catalogue.js";
import { read, request } from "../api/http.js";
import { me, setSession } from "../api/session.js";
import { entrance, go } from "../navigation.js";
import { h } from "../parts/dom.js";
import { field, form, newPasswordFields } from "../parts/form.js";
import { actionButton, complain, notify } from "../parts/notices.js";
import { t } from "../text/language.js";

/** @param {import("../navigation.js").Visit} visit */
export async function registerPage({ query, signal }) {
  const captcha = (await site(signal)).captcha ? new Captcha(signal) : null;
  await captcha?.renew();

  /** @param {(name: string) => string} value */
  async function register(value) {
    const body = {
      name: value("name"),
      email: value("email"),
      password: value("password"),
      captcha_id: captcha?.id,
      captcha_answer: captcha ? value("captcha").replace(/\s/g, "") : undefined,
    };
    /** @type {Api.Session} */
    let session;
    try {
      session = await request("POST", "/v1/players", { body, anonymous: !me()?.guest });
    } catch (error) {
      // A captcha is good for one try, and this one may have been it.
      captcha?.renew().catch(complain);
      throw error;
    }
    setSession(session);
    notify(t("register.done", { name: session.player.name }));
    go(query.get("next") ?? "/");
  }

  return h(
    "div",
    { class: "panel narrow" },
    h("h1", {}, t("register.title")),
    me()?.guest && h("p", {}, t("register.keeps")),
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
    /** @type {Api.Captcha} */
    const { id, image, audio } = await read("/v1/captcha", this.#signal);
    this.id = id;
    this.#image.src = image;
    this.#audio.src = audio;
    for (const input of this.#answer.querySelectorAll("input")) input.value = "";
  }
}
