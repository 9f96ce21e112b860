import { ruleSets } from "../api/catalogue.js";
import { diceRow } from "../parts/dice.js";
import { fill, h } from "../parts/dom.js";
import { t } from "../text/language.js";
import { boxRule, fiveAlikeRules, listedName, localName, summary } from "../text/rules.js";
import { rulesNamed } from "../typed.js";

export function turnSteps() {
  /** @param {"roll" | "hold" | "score"} name @param {HTMLElement} dice */
  const step = (name, dice) =>
    h("li", {}, dice, h("h3", {}, t(`step.${name}`)), h("p", {}, t(`step.${name}_text`)));
  return h(
    "ol",
    { class: "columns steps" },
    step("roll", diceRow([6, 2, 6, 4, 1])),
    step("hold", diceRow([6, 3, 6, 6, 5], [0, 2, 3])),
    step("score", diceRow([6, 2, 6, 6, 2], [0, 1, 2, 3, 4])),
  );
}

/** @param {import("../navigation.js").Visit} visit */
export async function rulesPage({ id, signal }) {
  const sets = await ruleSets(signal);
  const [named] = rulesNamed(id, sets);
  const sheets = h("section");
  /** @param {Api.Rules | undefined} rules */
  function show(rules) {
    /** @param {Api.Rules} set */
    function tab(set) {
      const href = `#/rules/${set.id}`;
      // A tab is no new page, so the reader keeps their place.
      const onclick = (/** @type {Event} */ click) => {
        click.preventDefault();
        history.replaceState(history.state, "", href);
        show(set);
      };
      const attributes = {
        href,
        onclick,
        "aria-current": set === rules && "page",
        "data-key": set.id,
      };
      return h("a", attributes, listedName(set));
    }
    const tabs = h("nav", { class: "tabs", "aria-label": t("play.rules") }, sets.map(tab));
    fill(sheets, tabs, rules && scoring(rules));
  }
  show(sets.find((set) => set.id === named) ?? sets[0]);
  /** @param {"duels" | "ratings" | "boards" | "fair" | "bots"} topic */
  const about = (topic) =>
    h(
      "section",
      {},
      h("h2", {}, t(`about.${topic}`)),
      h("p", {}, t(`about.${topic}_text`)),
      topic === "fair" && h("p", {}, t("about.fair_limit")),
    );
  return h(
    "div",
    { class: "stack" },
    h("h1", {}, t("nav.rules")),
    h("p", { class: "lead" }, t("about.aim")),
    h("section", {}, h("h2", {}, t("home.how")), turnSteps()),
    sheets,
    h(
      "div",
      { class: "prose" },
      about("duels"),
      about("ratings"),
      about("boards"),
      about("bots"),
      about("fair"),
    ),
  );
}

/** @param {Api.Rules} rules */
function scoring(rules) {
  /** @param {Api.BoxRule} box */
  function row(box) {
    const { dice, points } = box.example;
    return h(
      "tr",
      { "data-box": box.id },
      h("th", { scope: "row" }, localName(box)),
      h("td", {}, boxRule(box)),
      h("td", {}, h("span", { class: "example" }, diceRow(dice), h("b", {}, `= ${points}`))),
    );
  }
  /** @param {"upper" | "lower"} part @param {Api.BoxRule[]} boxes */
  const sheet = (part, boxes) =>
    boxes.length > 0 && [
      boxes.length < rules.card.length && h("h3", {}, t(`about.${part}`)),
      h("p", {}, t(`about.${part}_text`)),
      h(
        "table",
        { class: "sheet" },
        h(
          "thead",
          {},
          h(
            "tr",
            {},
            [t("card.box"), t("about.points"), t("about.example")].map((text) =>
              h("th", { scope: "col" }, text),
            ),
          ),
        ),
        h("tbody", {}, boxes.map(row)),
      ),
    ];
  const bonus = { bonus: rules.upper_bonus, target: rules.upper_target };
  const exceptions = fiveAlikeRules(rules).map((text) => h("p", {}, text));
  return h(
    "div",
    { class: "panel scoring" },
    h("h2", {}, listedName(rules)),
    h("p", {}, t("about.set", { summary: summary(rules) })),
    sheet(
      "upper",
      rules.card.filter(({ face }) => face),
    ),
    rules.upper_bonus > 0 && h("p", {}, t("about.bonus", bonus)),
    sheet(
      "lower",
      rules.card.filter(({ face }) => !face),
    ),
    exceptions.length > 0 && [h("h3", {}, t("about.five_alike")), ...exceptions],
  );
}
