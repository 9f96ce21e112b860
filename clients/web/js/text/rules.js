/** A rule set's description in the reader's language. */

import { knownRules } from "../api/catalogue.js";
import { label, t } from "./language.js";

/** @param {Api.Rules | Api.BoxRule} named */
export const localName = ({ name, names }) => label(name, names);

/** The page must have met the set. @param {string} id */
export function rulesName(id) {
  const rules = knownRules(id);
  return rules ? localName(rules) : id;
}

/** @param {string} rules @param {string} id */
export function boxName(rules, id) {
  const box = knownRules(rules)?.card.find((each) => each.id === id);
  return box ? localName(box) : id;
}

/** For a list that has retired sets too. @param {Api.Rules} rules */
export const listedName = (rules) =>
  rules.retired ? t("rules.retired_name", { name: localName(rules) }) : localName(rules);

/** @param {Api.Rules} rules */
export function summary({ card, throws, upper_bonus, extra_bonus, joker }) {
  const bonuses = [upper_bonus, extra_bonus].filter(Boolean).length;
  return [
    t("rules.boxes", { count: card.length }),
    t("rules.throws", { count: throws }),
    bonuses > 0 && t("rules.bonuses", { count: bonuses }),
    joker && t("rules.joker"),
  ]
    .filter(Boolean)
    .join(", ")
    .replace(/(\d) /g, "$1\u00a0");
}

/** What a box needs, and what it gives. @param {Api.BoxRule} box */
export function boxRule(box) {
  const needs = condition(box);
  return `${box.five_alike ? t("needs.or_five", { needs }) : needs}: ${reward(box)}`;
}

/** @param {Api.BoxRule} box */
function condition({ face, alike, run, faces, points }) {
  if (face) return t(points === "matched" ? "needs.face" : "needs.one_face", { face });
  if (alike) return t("needs.alike", { sizes: alike.join(" + ") });
  if (run) return t("needs.run", { run });
  return faces?.join("-") ?? t("needs.nothing");
}

/** @param {Api.BoxRule} box */
function reward({ points, plus }) {
  if (typeof points === "number") return String(points + plus);
  return plus ? `${t(`gives.${points}`)} + ${plus}` : t(`gives.${points}`);
}

/** What a set makes of five equal dice, a paragraph for each rule. @param {Api.Rules} rules */
export function fiveAlikeRules({ id, five_box, joker, extra_bonus, extra_bonus_for_zero }) {
  const blanks = { box: boxName(id, five_box ?? ""), bonus: extra_bonus };
  const extra = extra_bonus_for_zero ? "about.extra_always" : "about.extra";
  return [...(joker ? [t("about.joker", blanks)] : []), ...(extra_bonus ? [t(extra, blanks)] : [])];
}
