/** What the check of a game's dice found, in words. */

import { checkGame, isKnown } from "../../client/check.js";
import { checkReceipt } from "../../client/receipt.js";
import { receiptFor } from "../fair/receipts.js";
import { h } from "../parts/dom.js";
import { t } from "../text/language.js";

/** @param {string} game @param {Api.Event[]} events @param {Api.Rules} rules */
export function verdict(game, events, rules) {
  const last = events.at(-1);
  const commitment = events.findLast((event) => "commitment" in event)?.commitment ?? "";
  const receipt = receiptFor(game);
  const finished = last?.type === "GameFinished";
  const canTell = events.every(isKnown);
  const faults = [
    ...(finished && canTell ? checkGame(game, events, rules) : []),
    ...(receipt ? checkReceipt(receipt, events) : []),
  ];
  const throws = events.filter(({ type }) => type === "DiceRolled").length;
  const own = receipt?.throws.length ?? 0;

  const lines = [];
  if (!canTell) {
    lines.push(h("p", {}, t("check.cannot_tell")));
  } else if (faults.length) {
    lines.push(h("p", { class: "fault" }, t("check.failed")));
    const told = faults
      .slice(0, 5)
      .map(({ check, version }) => t(`check.fault.${check}`, { version }));
    lines.push(
      h(
        "ul",
        {},
        told.map((text) => h("li", {}, text)),
      ),
    );
  } else if (finished && throws) {
    lines.push(h("p", { class: "passed" }, t("check.passed", { count: throws })));
    lines.push(h("p", {}, own ? t("check.own", { count: own }) : t("check.not_own")));
  } else {
    const isOff = last?.type === "ChallengeDeclined" || last?.type === "ChallengeExpired";
    lines.push(h("p", {}, t(finished || isOff ? "check.no_dice" : "check.not_yet")));
  }
  if (events.some(({ type }) => type === "DiceReseeded"))
    lines.push(h("p", {}, t("check.reseeded")));

  /** @param {string} name @param {string} hex */
  const value = (name, hex) => [h("dt", {}, name), h("dd", {}, h("code", {}, hex))];
  return h(
    "section",
    { class: "panel verdict" },
    h("h2", {}, t("check.title")),
    lines,
    h(
      "details",
      {},
      h("summary", {}, t("check.details")),
      h(
        "dl",
        {},
        value(t("check.commitment"), commitment),
        finished && value(t("check.seed"), last.seed),
        finished && value(t("check.digest"), last.digest),
      ),
      h("p", {}, t("about.fair_limit")),
    ),
  );
}
