/** The site's header and footer. */

import { site } from "../api/catalogue.js";
import { entrance, here } from "../navigation.js";
import { activeGames, unreadCount, waitsForMe } from "../state/mine.js";
import { me } from "../state/session.js";
import { t } from "../text/language.js";
import { translatedName } from "../text/wording.js";
import { logo, ownersLinks } from "./brand.js";
import { fill, h, slot, spoken } from "./dom.js";
import { languageSwitch, themeSwitch } from "./switches.js";

/** @param {() => void} redraw draws everything again, in another language */
export function drawMasthead(redraw) {
  const player = me();
  /** @param {"play" | "games" | "inbox" | "boards" | "rules"} name */
  const link = (name) =>
    h(
      "a",
      { href: `#/${name}`, "aria-current": here().name === name && "page", "data-key": name },
      t(`nav.${name}`),
      h("span", { id: `${name}-count` }),
    );
  const skip = () => slot("page").querySelector("h1")?.focus();
  fill(
    slot("masthead"),
    h("button", { class: "button skip", onclick: skip }, t("nav.skip")),
    h(
      "a",
      { class: "brand", href: "/#/", "data-key": "home" },
      logo(),
      h("span", { dir: "auto" }, site().name),
    ),
    h(
      "nav",
      { "aria-label": t("nav.title") },
      link("play"),
      player && [link("games"), link("inbox")],
      link("boards"),
      link("rules"),
    ),
    h(
      "div",
      { class: "switches" },
      languageSwitch(redraw),
      themeSwitch(),
      player &&
        h(
          "a",
          {
            class: "who",
            href: "#/account",
            dir: "auto",
            title: t("account.title"),
            "data-key": "who",
          },
          translatedName(player),
        ),
      player?.guest !== false &&
        h(
          "a",
          { class: "sign-in", href: entrance("sign-in"), "data-key": "sign-in" },
          t("sign_in.title"),
        ),
    ),
  );
  fill(
    slot("footer"),
    h("span", {}, t("footer.motto")),
    h("a", { href: "/#/tournaments" }, t("cups.title")),
    h("a", { href: "/#/watch" }, t("watch.title")),
    h("a", { href: "/dashboard" }, t("dashboard.title")),
    h("a", { href: "/docs" }, t("footer.api")),
    ownersLinks(),
  );
  drawCounts();
}

export function drawCounts() {
  if (!me()) return;
  const counts = { games: activeGames().filter(waitsForMe).length, inbox: unreadCount() };
  for (const name of /** @type {const} */ (["games", "inbox"])) {
    const count = counts[name];
    const badge = h("span", { class: "badge", "aria-hidden": true }, count);
    const place = document.getElementById(`${name}-count`);
    if (place) fill(place, count > 0 && [badge, spoken(`, ${t(`nav.${name}_count`, { count })}`)]);
  }
}
