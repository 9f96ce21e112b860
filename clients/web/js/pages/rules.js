import { ruleSets } from "../api/catalogue.js";
import { diceRow } from "../parts/dice.js";
import { fill, h } from "../parts/dom.js";
import { UPPER_BOXES } from "../table/evolve.js";
import { t } from "../text/language.js";
import { boxName, boxRule, rulesName, textOr } from "../text/wording.js";
import { rulesNamed } from "../typed.js";

/**
 * Dice for each box, and what they score in General and in Yahtzee. A test holds them to the rules.
 * @type {Record<string, [dice: number[], general: number, yahtzee: number]>}
 */
const EXAMPLES = {
  ones: [[1, 1, 1, 3, 6], 3, 3],
  twos: [[2, 2, 4, 5, 6], 4, 4],
  threes: [[3, 3, 3, 1, 5], 9, 9],
  fours: [[4, 4, 4, 2, 1], 12, 12],
  fives: [[5, 5, 5, 5, 2], 20, 20],
  sixes: [[6, 6, 6, 3, 4], 18, 18],
  pair: [[5, 5, 1, 2, 4], 10, 0],
  three_of_a_kind: [[4, 4, 4, 1, 6], 12, 19],
  four_of_a_kind: [[3, 3, 3, 3, 6], 12, 18],
  full_house: [[2, 2, 6, 6, 6], 22, 25],
  small_straight: [[1, 2, 3, 4, 5], 15, 30],
  large_straight: [[2, 3, 4, 5, 6], 20, 40],
  chance: [[6, 4, 5, 2, 6], 23, 23],
  general: [[5, 5, 5, 5, 5], 75, 0],
  yahtzee: [[5, 5, 5, 5, 5], 0, 50],
};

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
  const [named] = rulesNamed(
    id,
    sets.map((set) => set.id),
  );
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
      return h("a", attributes, rulesName(set.id));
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
  /** @param {string} box */
  function row(box) {
    const [dice, general, yahtzee] = EXAMPLES[box] ?? [];
    const face = UPPER_BOXES.indexOf(box) + 1;
    const count = (rules.id === "general" ? general : yahtzee) ?? 0;
    return h(
      "tr",
      { "data-box": box },
      h("th", { scope: "row" }, boxName(box)),
      h("td", {}, face ? t("about.upper_rule", { face }) : boxRule(rules.id, box)),
      h("td", {}, dice && h("span", { class: "example" }, diceRow(dice), h("b", {}, `= ${count}`))),
    );
  }
  /** @param {"upper" | "lower"} part @param {string[]} boxes */
  const sheet = (part, boxes) => [
    h("h3", {}, t(`about.${part}`)),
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
  const exceptions = textOr(`exceptions.${rules.id}`, "");
  return h(
    "div",
    { class: "panel scoring" },
    h("h2", {}, rulesName(rules.id)),
    h("p", {}, textOr(`about.${rules.id}`, "")),
    sheet(
      "upper",
      rules.boxes.filter((box) => UPPER_BOXES.includes(box)),
    ),
    rules.upper_bonus > 0 && h("p", {}, t("about.bonus", bonus)),
    sheet(
      "lower",
      rules.boxes.filter((box) => !UPPER_BOXES.includes(box)),
    ),
    exceptions && [h("h3", {}, t("about.five_alike")), h("p", {}, exceptions)],
  );
}
