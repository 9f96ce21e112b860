/** The operators' console at `/console`. */

import { loadSite, site } from "./api/catalogue.js";
import { Fault, refusedWith } from "./api/client.js";
import { onOperator, operator, resume, signIn, signOut } from "./console/admin.js";
import { deliveriesPage } from "./console/deliveries.js";
import { findPage } from "./console/find.js";
import { gamePage } from "./console/game.js";
import { healthPage } from "./console/health.js";
import { leadsPage, lettersPage, recordPage } from "./console/lists.js";
import { playerPage } from "./console/player.js";
import { reportsPage } from "./console/reports.js";
import { say } from "./console/texts.js";
import { tournamentPage } from "./console/tournament.js";
import { tournamentsPage } from "./console/tournaments.js";
import { here } from "./navigation.js";
import { logo } from "./parts/brand.js";
import { fill, h, slot } from "./parts/dom.js";
import { field, form } from "./parts/form.js";
import { languageSwitch, themeSwitch } from "./parts/switches.js";
import { Router } from "./router.js";
import { loadLanguage, t } from "./text/language.js";

/** @type {Map<string, import("./router.js").Page>} */
const PAGES = new Map(
  Object.entries({
    "": healthPage,
    health: healthPage,
    find: findPage,
    game: gamePage,
    replay: gamePage,
    player: playerPage,
    reports: reportsPage,
    leads: leadsPage,
    letters: lettersPage,
    deliveries: deliveriesPage,
    tournament: tournamentPage,
    tournaments: tournamentsPage,
    record: recordPage,
  }),
);

/** @param {string} name @returns {import("./router.js").Page | undefined} */
function pageNamed(name) {
  const page = PAGES.get(name);
  if (!page) return undefined;
  return async (visit) => {
    await resume();
    drawMasthead();
    return operator() ? page(visit) : signInPage();
  };
}

function signInPage() {
  /** @param {(name: string) => string} value */
  async function submit(value) {
    const wrong = new Fault(say("token_wrong"), "token");
    const token = value("token").trim();
    if (!/^\w+$/.test(token)) throw wrong;
    await signIn(token).catch((error) => {
      throw refusedWith(error, "unauthenticated", "forbidden") ? wrong : error;
    });
  }
  const attributes = { type: "password", autocomplete: "current-password" };
  return h(
    "div",
    { class: "panel narrow" },
    h("h1", {}, say("title")),
    form(t("sign_in.submit"), submit, [
      field("token", say("token"), attributes, say("token_help")),
    ]),
  );
}

function drawMasthead() {
  const who = operator();
  /** @param {(typeof names)[number]} name */
  const link = (name) =>
    h(
      "a",
      {
        href: `#/${name}`,
        "aria-current": (here().name || "health") === name && "page",
        "data-key": name,
      },
      say(name),
    );
  const names = /** @type {const} */ ([
    "health",
    "find",
    "reports",
    "tournaments",
    "leads",
    "letters",
    "deliveries",
    "record",
  ]);
  fill(
    slot("masthead"),
    h("a", { class: "brand", href: "/" }, logo(), site().name),
    who && h("nav", { "aria-label": say("title") }, names.map(link)),
    h(
      "div",
      { class: "switches" },
      languageSwitch(router.redraw),
      themeSwitch(),
      who && h("span", { class: "who", title: who.role }, who.name),
      who && h("button", { class: "switch", onclick: signOut }, t("sign_out.title")),
    ),
  );
}

function retitle() {
  document.title = `${slot("page").querySelector("h1")?.textContent} · ${site().name}`;
}

await Promise.all([loadSite(), loadLanguage()]);
const router = new Router(pageNamed, drawMasthead, retitle);
onOperator(router.redraw);
router.start({ arriving: false });
