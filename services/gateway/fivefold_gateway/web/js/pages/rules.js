import { ruleSets } from "../api/catalogue.js";
import { diceRow } from "../parts/dice.js";
import { h } from "../parts/dom.js";
import { UPPER_BOXES } from "../table/evolve.js";
import { t } from "../text/language.js";
import { boxName, boxRule, rulesName, textOr } from "../text/wording.js";

/** Dice that score in each box, under every rule set. @type {Record<string, number[]>} */
const EXAMPLES = {
  pair: [5, 5, 1, 2, 4],
  three_of_a_kind: [4, 4, 4, 1, 6],
  four_of_a_kind: [3, 3, 3, 3, 6],
  full_house: [2, 2, 6, 6, 6],
  small_straight: [1, 2, 3, 4, 5],
  large_straight: [2, 3, 4, 5, 6],
  chance: [6, 4, 5, 2, 6],
  general: [5, 5, 5, 5, 5],
  yahtzee: [5, 5, 5, 5, 5],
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
  const rules = sets.find((set) => set.id === id) ?? sets[0];
  /** @param {"duels" | "boards" | "fair" | "bots"} topic */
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
    h(
      "section",
      {},
      h(
        "nav",
        { class: "tabs", "aria-label": t("play.rules") },
        sets.map((set) =>
          h(
            "a",
            { href: `#/rules/${set.id}`, "aria-current": set === rules && "page" },
            rulesName(set.id),
          ),
        ),
      ),
      rules && scoring(rules),
    ),
    h("section", {}, h("h2", {}, t("home.how")), turnSteps()),
    h("div", { class: "prose" }, about("duels"), about("boards"), about("bots"), about("fair")),
  );
}

/** @param {Api.Rules} rules */
function scoring(rules) {
  /** @param {string} name @param {string} rule @param {number[]} [dice] */
  const row = (name, rule, dice) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, name),
      h("td", {}, rule),
      h("td", {}, dice && diceRow(dice)),
    );
  // A small straight in Yahtzee needs only four in a row.
  /** @type {typeof EXAMPLES} */
  const examples =
    rules.id === "general" ? EXAMPLES : { ...EXAMPLES, small_straight: [2, 3, 4, 5, 2] };
  const headings = [t("card.box"), t("about.points"), t("about.example")];
  return h(
    "div",
    { class: "panel scoring" },
    h("h2", {}, rulesName(rules.id)),
    h("p", {}, textOr(`about.${rules.id}`, "")),
    h(
      "table",
      { class: "sheet" },
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          headings.map((text) => h("th", { scope: "col" }, text)),
        ),
      ),
      h(
        "tbody",
        {},
        row(t("about.upper"), t("about.upper_rule"), [4, 4, 4, 2, 1]),
        rules.upper_bonus > 0 &&
          row(
            t("card.bonus"),
            t("card.bonus_rule", { bonus: rules.upper_bonus, target: rules.upper_target }),
          ),
        rules.boxes
          .filter((box) => !UPPER_BOXES.includes(box))
          .map((box) => row(boxName(box), boxRule(rules.id, box), examples[box])),
      ),
    ),
  );
}
