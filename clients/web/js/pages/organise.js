/** The form that makes a tournament. */

import { randomHex } from "../../client/client.js";
import { offeredSets, site } from "../api/catalogue.js";
import { api } from "../api/client.js";
import { entrance, go } from "../navigation.js";
import { h } from "../parts/dom.js";
import { choices, dropdown, field, form, rulesChoice } from "../parts/form.js";
import { reportDelay } from "../parts/notices.js";
import { registerLink } from "../parts/ways-in.js";
import { me } from "../state/session.js";
import { duration, t } from "../text/language.js";

const FORMATS = /** @type {const} */ (["knockout", "swiss", "round_robin"]);
const PACES = [30, 60, 120, 300, 3600, 86_400];

/** @param {import("../navigation.js").Visit} visit */
export async function organisePage({ signal }) {
  const title = h("h1", {}, t("organise.title"));
  if (me()?.guest !== false) {
    const register = registerLink({ class: "button primary" });
    const signIn = h("a", { class: "button", href: entrance("sign-in") }, t("sign_in.title"));
    const ways = h("div", { class: "actions" }, register, signIn);
    return h(
      "div",
      { class: "panel narrow flow" },
      title,
      h("p", {}, t("organise.register"), " ", site().guests && t("organise.guests")),
      ways,
    );
  }
  const sets = await offeredSets(signal);
  const terms = { rules: sets[0]?.id ?? "", format: "knockout", pace: "60" };
  /** The same terms from this form are the same tournament, however often they are sent. */
  const keys = new Map();
  const optional = { required: false };
  const rounds = field(
    "rounds",
    t("cup.rounds"),
    { ...optional, type: "number", min: 1, max: 100 },
    t("organise.rounds_help"),
  );
  rounds.hidden = true;

  /** @param {keyof typeof terms} name @returns {(value: string) => void} */
  const choose = (name) => (value) => {
    terms[name] = value;
    rounds.hidden = terms.format !== "swiss";
  };

  /** @param {(name: string) => string} value */
  async function submit(value) {
    const plan = {
      rounds: rounds.hidden || !value("rounds") ? null : Number(value("rounds")),
      startsAt: value("starts_at") ? new Date(value("starts_at")).toJSON() : null,
    };
    const text = JSON.stringify([value("name"), terms, plan]);
    if (!keys.has(text)) keys.set(text, randomHex());
    const made = await api(signal, reportDelay).organise(
      value("name"),
      terms.rules,
      terms.format,
      Number(terms.pace),
      { ...plan, key: keys.get(text) },
    );
    go(`/tournament/${made.id}`, { replace: true });
  }

  const formats = FORMATS.map((value) => ({
    value,
    label: t(`format.${value}`),
    help: t(`format.${value}_help`),
  }));
  const setup = form(t("organise.submit"), submit, [
    field("name", t("organise.name"), { id: "cup_name", autocomplete: "off" }),
    choices("format", t("organise.format"), formats, terms.format, choose("format")),
    rounds,
    rulesChoice(sets, terms.rules, choose("rules")),
    dropdown(
      "pace",
      t("play.pace"),
      PACES.map((each) => [String(each), duration(each)]),
      terms.pace,
      choose("pace"),
    ),
    field(
      "starts_at",
      t("organise.start"),
      { ...optional, type: "datetime-local" },
      t("organise.start_help"),
    ),
  ]);
  return h("div", { class: "stack medium" }, title, setup);
}
