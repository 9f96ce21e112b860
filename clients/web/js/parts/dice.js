import { t } from "../text/language.js";
import { h, svg } from "./dom.js";

/** The pips of each face, as places in a 3 × 3 grid. */
const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

/** The picture of a die; face 0 is one not thrown yet. @param {number} face */
export function die(face, held = false) {
  const pips = (PIPS[face] ?? []).map((place) =>
    svg("circle", {
      cx: 27 + 23 * (place % 3),
      cy: 27 + 23 * Math.floor(place / 3),
      r: face === 1 ? 12 : 8.5,
    }),
  );
  const attributes = { class: held ? "die held" : "die", "data-face": face, "aria-hidden": true };
  return svg("svg", { ...attributes, viewBox: "0 0 100 100" }, pips);
}

/** Dice to look at, not to click. @param {number[]} faces @param {number[]} [held] */
export function diceRow(faces, held = []) {
  const label = faces.length ? t("dice.showing", { dice: faces.join(", ") }) : t("dice.none");
  const shown = faces.length ? faces : [0, 0, 0, 0, 0];
  return h(
    "span",
    { class: "dice-row", role: "img", "aria-label": label },
    shown.map((face, position) => die(face, held.includes(position))),
  );
}
