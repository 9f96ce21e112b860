/** The site's logo, and the links to its owner's pages. */

import { site } from "../api/catalogue.js";
import { t } from "../text/language.js";
import { h } from "./dom.js";

/** The gateway names the owner's logo, or ours, as the page's icon. */
export const logo = (alt = "") =>
  h("img", { src: document.querySelector("link[rel=icon]")?.getAttribute("href"), alt });

/** Each opens a tab of its own, so that no form or game is left.
 * @param {(keyof Api.Site["links"])[]} kinds */
export const ownersLinks = (kinds = ["terms", "privacy", "contact"]) =>
  kinds.flatMap((kind) => {
    const href = site().links[kind];
    return href ? [h("a", { href, target: "_blank" }, t(`links.${kind}`))] : [];
  });
