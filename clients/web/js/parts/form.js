/** Forms that say what is wrong beside the field at fault, in the reader's language. */

import { Fault, isAbort, Refusal } from "../api/client.js";
import { t } from "../text/language.js";
import { listedName, localName, summary } from "../text/rules.js";
import { explain, textOr } from "../text/wording.js";
import { h } from "./dom.js";
import { isExpected } from "./notices.js";

const SHORTEST_PASSWORD = 8;
/** More would push the rest of a form off a phone's screen. */
const MOST_RULES_CARDS = 6;
/** @type {Record<string, string>} */
const FIELD_AT_FAULT = { name_taken: "name", email_taken: "email", captcha_failed: "captcha" };
/** A year typed as "26" is a valid date to the browser, two thousand years ago.
 * @type {Record<string, {min: string, max: string}>} */
const BOUNDS = {
  date: { min: "2000-01-01", max: "9999-12-31" },
  "datetime-local": { min: "2000-01-01T00:00", max: "9999-12-31T23:59" },
};

/**
 * `name` is the API's name for it. Its text for a refused value is `fault.ID`, or else `fault.NAME`.
 * @param {string} name @param {string} label
 * @param {import("./dom.js").Attributes} [attributes] @param {string} [help]
 */
export function field(name, label, attributes = {}, help = "") {
  const id = String(attributes.id ?? name);
  const usual = { id, name, required: true, "aria-describedby": `${id}-help ${id}-fault` };
  return h(
    "div",
    { class: "field" },
    h("label", { for: id }, label),
    h("input", { ...usual, ...BOUNDS[String(attributes.type)], ...attributes }),
    h("p", { id: `${id}-help`, class: "help" }, help),
    h("p", { id: `${id}-fault`, class: "fault", role: "alert" }),
  );
}

/**
 * An optional date outside a form. It takes effect once it is whole, or cleared.
 * @param {string} name @param {string} label @param {string} chosen
 * @param {(day: string) => void} onChoice
 */
export function dateField(name, label, chosen, onChoice) {
  const fault = h("p", { id: `${name}-fault`, class: "fault", role: "alert" });
  const usual = { id: name, type: "date", value: chosen, "aria-describedby": fault.id };
  const input = h("input", { ...usual, ...BOUNDS.date, max: "8999-12-31" });
  /** @param {Event} event */
  function take({ type }) {
    const { valid } = input.validity;
    if (valid || type === "blur") fault.textContent = valid ? "" : t("fault.date");
    if (!valid || input.value === chosen) return;
    chosen = input.value;
    onChoice(chosen);
  }
  for (const type of ["change", "keyup", "blur"]) input.addEventListener(type, take);
  return h("div", { class: "field" }, h("label", { for: name }, label), input, fault);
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

  /** @param {string} name */
  const wrongValue = (name) => textOr(`fault.${input(name)?.id}`, textOr(`fault.${name}`, ""));

  /** The browser gives a half-typed date or number as empty, so only its validity tells. */
  function check() {
    for (const each of inputs().filter((one) => !one.closest("[hidden]"))) {
      const { name, type, required, validity } = each;
      const isBlank = !(type === "password" ? each.value : each.value.trim());
      if (required && isBlank && !validity.badInput) throw new Fault(t("fault.required"), name);
      if (!validity.valid) throw new Fault(textOr(`fault.${type}`, wrongValue(name)), name);
    }
    if (!input("repeat")) return;
    if ([...value("password")].length < SHORTEST_PASSWORD)
      throw new Fault(t("fault.password"), "password");
    if (value("repeat") !== value("password")) throw new Fault(t("fault.repeat"), "repeat");
  }

  /** @param {unknown} error */
  function faultIn(error) {
    if (error instanceof Fault) return error;
    if (!(error instanceof Refusal) || error.ban) return new Fault(explain(error));
    const name = FIELD_AT_FAULT[error.code] ?? /`(\w+)`/.exec(error.detail)?.[1] ?? "";
    return new Fault(
      (error.code === "invalid_request" && wrongValue(name)) || explain(error),
      name,
    );
  }

  async function send() {
    try {
      check();
      await submit(value);
    } catch (error) {
      if (isAbort(error)) return;
      if (!isExpected(error)) throw error;
      const fault = faultIn(error);
      const blamed = input(fault.field);
      (element.querySelector(`[id="${blamed?.id}-fault"]`) ?? general).textContent = fault.detail;
      blamed?.setAttribute("aria-invalid", "true");
      blamed?.focus();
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
  if (!sets.length) return h("p", { class: "fault" }, t("rules.none"));
  if (sets.length > MOST_RULES_CARDS) return rulesDropdown(sets, chosen, onChoice);
  const options = sets.map((set) => ({ value: set.id, label: localName(set), help: summary(set) }));
  return choices("rules", t("play.rules"), options, chosen, onChoice);
}

/** @param {Api.Rules[]} sets @param {string} chosen @param {(id: string) => void} onChoice */
export const rulesDropdown = (sets, chosen, onChoice) =>
  dropdown(
    "rules",
    t("play.rules"),
    sets.map((set) => [set.id, listedName(set)]),
    chosen,
    onChoice,
  );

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
