/** Forms that say what is wrong beside the field at fault, in the reader's language. */

import { isAbort, Refusal } from "../api/client.js";
import { hasText, t } from "../text/language.js";
import { explain, rulesName, textOr } from "../text/wording.js";
import { h } from "./dom.js";
import { isExpected } from "./notices.js";

const SHORTEST_PASSWORD = 8;
/** @type {Record<string, string>} */
const FIELD_AT_FAULT = { name_taken: "name", email_taken: "email", captcha_failed: "captcha" };

/**
 * @param {string} name @param {string} label
 * @param {import("./dom.js").Attributes} [attributes] @param {string} [help]
 */
export function field(name, label, attributes = {}, help = "") {
  const id = String(attributes.id ?? name);
  const described = `${id}-help ${id}-fault`;
  return h(
    "div",
    { class: "field" },
    h("label", { for: id }, label),
    h("input", { id, name, required: true, "aria-describedby": described, ...attributes }),
    h("p", { id: `${id}-help`, class: "help" }, help),
    h("p", { id: `${id}-fault`, class: "fault", role: "alert" }),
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
    (element.querySelector(`[id="${input(name)?.id}-fault"]`) ?? general).textContent = text;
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
      if (isAbort(error)) return;
      if (!isExpected(error)) throw error;
      if (!(error instanceof Refusal)) return blame("", explain(error));
      const name = FIELD_AT_FAULT[error.code] ?? /`(\w+)`/.exec(error.detail)?.[1] ?? "";
      if (error.ban) return blame("", explain(error));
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

/** @param {Api.Rules[]} sets @param {string} chosen @param {(id: string) => void} onChoice */
export function rulesChoice(sets, chosen, onChoice) {
  const options = sets.map(({ id }) => ({
    value: id,
    label: rulesName(id),
    help: textOr(`summary.${id}`, ""),
  }));
  return choices("rules", t("play.rules"), options, chosen, onChoice);
}

/** A checkbox drawn as a card. @param {HTMLInputElement} box @param {string} label @param {string} help */
export const tick = (box, label, help) =>
  h("label", { class: "choice tick" }, box, h("strong", {}, label), h("small", {}, help));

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

/** Gives a function that puts what was typed back, into the page as it is drawn anew.
 * @param {Element} page */
export function keepTyping(page) {
  const fields = () => [...page.querySelectorAll("input")].filter(isTyped);
  const typed = new Map(
    fields().map(({ id, value, defaultValue }) => [id, value !== defaultValue && value]),
  );
  const focused = document.activeElement?.id;
  return () => {
    for (const input of fields()) {
      const value = typed.get(input.id);
      if (typeof value === "string" && value !== input.value) {
        input.value = value;
        input.dispatchEvent(new Event("input"));
      }
      if (input.id === focused) input.focus({ preventScroll: true });
    }
  };
}

/** Other controls keep their state in the address. @param {HTMLInputElement} input */
const isTyped = ({ id, type }) => id && ["text", "password", "search"].includes(type);
