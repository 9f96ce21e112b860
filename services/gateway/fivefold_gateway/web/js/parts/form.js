/** Forms that say what is wrong beside the field at fault, in the reader's language. */

import { Refusal } from "../api/http.js";
import { hasText, t } from "../text/language.js";
import { explain } from "../text/wording.js";
import { h } from "./dom.js";

const SHORTEST_PASSWORD = 8;
/** @type {Record<string, string>} */
const FIELD_AT_FAULT = { name_taken: "name", email_taken: "email", captcha_failed: "captcha" };

/**
 * @param {string} name @param {string} label
 * @param {import("./dom.js").Attributes} [attributes] @param {string} [help]
 */
export function field(name, label, attributes = {}, help = "") {
  const described = `${name}-help ${name}-fault`;
  return h(
    "div",
    { class: "field" },
    h("label", { for: name }, label),
    h("input", { id: name, name, required: true, "aria-describedby": described, ...attributes }),
    h("p", { id: `${name}-help`, class: "help" }, help),
    h("p", { id: `${name}-fault`, class: "fault", role: "alert" }),
  );
}

/** A new password, typed twice. @param {string} label */
export function newPasswordFields(label) {
  const attributes = { type: "password", autocomplete: "new-password" };
  return [
    field("password", label, attributes, t("field.password_help")),
    field("repeat", t("field.repeat"), attributes),
  ];
}

/**
 * @param {string} label of the button
 * @param {(value: (name: string) => string) => Promise<void>} submit
 * @param {import("./dom.js").Child[]} fields
 */
export function form(label, submit, fields) {
  const general = h("p", { class: "fault", role: "alert" });
  const button = h("button", { class: "button primary" }, label);
  const element = h("form", { class: "form", novalidate: true }, fields, general, button);
  const inputs = () => [...element.querySelectorAll("input")];
  const input = (/** @type {string} */ name) => inputs().find((each) => each.name === name);
  const value = (/** @type {string} */ name) => input(name)?.value ?? "";

  /** @param {string} name @param {string} text */
  function blame(name, text) {
    (element.querySelector(`[id="${name}-fault"]`) ?? general).textContent = text;
    input(name)?.setAttribute("aria-invalid", "true");
    input(name)?.focus();
  }

  async function send() {
    const missing = inputs().find((each) => each.validity.valueMissing);
    if (missing) return blame(missing.name, t("fault.required"));
    if (input("repeat")) {
      if ([...value("password")].length < SHORTEST_PASSWORD)
        return blame("password", t("fault.password"));
      if (value("repeat") !== value("password")) return blame("repeat", t("fault.repeat"));
    }
    try {
      await submit(value);
    } catch (error) {
      // Leaving the page cancels whatever it was waiting for.
      if (error instanceof DOMException && error.name === "AbortError") return;
      if (!(error instanceof Refusal)) throw error;
      const name = FIELD_AT_FAULT[error.code] ?? error.field ?? "";
      const key = `fault.${name}`;
      blame(name, error.code === "invalid_request" && hasText(key) ? t(key) : explain(error));
    }
  }

  element.addEventListener("submit", (event) => {
    event.preventDefault();
    if (button.hasAttribute("aria-disabled")) return;
    for (const fault of element.querySelectorAll(".fault")) fault.textContent = "";
    for (const each of inputs()) each.removeAttribute("aria-invalid");
    button.setAttribute("aria-disabled", "true");
    send().finally(() => button.removeAttribute("aria-disabled"));
  });
  return element;
}

/**
 * Radio buttons drawn as cards.
 * @param {string} name @param {string} legend
 * @param {{value: string, label: string, help?: string}[]} options
 * @param {string} chosen @param {(value: string) => void} onChoice
 */
export function choices(name, legend, options, chosen, onChoice) {
  const cards = options.map(({ value, label, help }) =>
    h(
      "label",
      { class: "choice" },
      h("input", {
        type: "radio",
        name,
        value,
        checked: value === chosen,
        onchange: () => onChoice(value),
      }),
      h("strong", {}, label),
      help && h("small", {}, help),
    ),
  );
  return h("fieldset", {}, h("legend", {}, legend), h("div", { class: "choices" }, cards));
}

/**
 * @param {string} name @param {string} label @param {[value: string, text: string][]} options
 * @param {string} chosen @param {(value: string) => void} onChoice
 */
export function dropdown(name, label, options, chosen, onChoice) {
  const select = h(
    "select",
    { id: name, "data-key": name, onchange: () => onChoice(select.value) },
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
  return h("div", { class: "field" }, h("label", { for: name }, label), select);
}
