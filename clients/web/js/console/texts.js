/** The console's own words, whose keys begin with `console.` in a language's file. */

import { t } from "../text/language.js";

/** @typedef {import("../text/language.js").Key} AnyKey */
/** @typedef {{[K in AnyKey]: K extends `console.${infer Rest}` ? Rest : never}[AnyKey]} Key */

/** @param {Key} key @param {Record<string, string | number>} [blanks] */
export const say = (key, blanks) => t(`console.${key}`, blanks);
