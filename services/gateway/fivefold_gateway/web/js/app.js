/** The site at `/`: picks the page for the address, and keeps the frame around it up to date. */

import { isAbort, Refusal } from "./api/client.js";
import { withdrawIfLeaving } from "./api/start.js";
import { here, keepPlace, keptPlace } from "./navigation.js";
import { accountPage } from "./pages/account.js";
import { boardsPage } from "./pages/boards.js";
import { confirmPage } from "./pages/confirm.js";
import { gamesPage } from "./pages/games.js";
import { homePage } from "./pages/home.js";
import { announce, inboxPage } from "./pages/inbox.js";
import { invitationPage } from "./pages/invitation.js";
import { playPage } from "./pages/play.js";
import { profilePage } from "./pages/profile.js";
import { registerPage } from "./pages/register.js";
import { replayPage } from "./pages/replay.js";
import { resetPage } from "./pages/reset.js";
import { reviewPage } from "./pages/review.js";
import { rulesPage } from "./pages/rules.js";
import { signInPage } from "./pages/sign-in.js";
import { tablePage } from "./pages/table.js";
import { drawAlerts, followAlerts } from "./parts/alerts.js";
import { diceRow } from "./parts/dice.js";
import { fill, h, slot } from "./parts/dom.js";
import { keepTyping } from "./parts/form.js";
import { drawCounts, drawMasthead } from "./parts/masthead.js";
import { complain, isExpected } from "./parts/notices.js";
import { guardPresses } from "./parts/presses.js";
import { activeGames, followMine, onMine, waitsForMe } from "./state/mine.js";
import { followNames, forgetPlayers, onRenamed } from "./state/players.js";
import { me, onSession } from "./state/session.js";
import { t } from "./text/language.js";
import { explain } from "./text/wording.js";

/** @typedef {import("./navigation.js").Visit} Visit */
/** @typedef {(visit: Visit) => HTMLElement | Promise<HTMLElement>} Page */

const SLOW_MS = 300;

/** @type {Map<string, Page>} */
const PAGES = new Map(
  Object.entries({
    "": homePage,
    play: playPage,
    join: invitationPage,
    game: tablePage,
    replay: replayPage,
    review: reviewPage,
    games: forPlayers(gamesPage),
    inbox: forPlayers(inboxPage),
    account: forPlayers(accountPage),
    boards: boardsPage,
    player: profilePage,
    rules: rulesPage,
    register: registerPage,
    "sign-in": signInPage,
    reset: resetPage,
    confirm: confirmPage,
  }),
);

let visiting = new AbortController();
let title = "Fivefold";
/** @type {(() => void) | undefined} */
let putBack;

/** @param {(visit: Visit, player: Api.Player) => Promise<HTMLElement>} page @returns {Page} */
function forPlayers(page) {
  return (visit) => {
    const player = me();
    if (player) return page(visit, player);
    // Signing in leads to the same address, so the session's change draws the page.
    return signInPage({ ...visit, query: new URLSearchParams({ next: location.hash.slice(1) }) });
  };
}

/** @param {{arriving: boolean}} how `arriving` moves the focus and the scroll to the top */
async function draw({ arriving }) {
  visiting.abort();
  visiting = new AbortController();
  const { signal } = visiting;
  const { name, id, query } = here();
  const main = slot("page");
  // Until the new page stands, the main part may hold only the word "Loading".
  if (arriving) putBack = undefined;
  else putBack ??= keepTyping(main);
  forgetPlayers();
  drawMasthead(redraw);
  drawAlerts();
  // The page that was left no longer works, so it takes no more clicks.
  main.inert = true;
  const slow = setTimeout(
    () => signal.aborted || fill(main, h("p", { class: "empty" }, t("loading"))),
    SLOW_MS,
  );
  let content;
  try {
    const page = PAGES.get(name);
    // Ids go into API paths as they are.
    const isId = /^([\w-][\w.-]*)?$/.test(id);
    if (!page || !isId || (location.pathname !== "/" && !name))
      throw new Refusal("not_found", name);
    content = await page({ id, query, signal, retitle, redraw });
  } catch (error) {
    if (!isAbort(error) && !isExpected(error)) reportError(error);
    content = faultPage(error);
  }
  clearTimeout(slow);
  if (signal.aborted) return;
  main.inert = false;
  fill(main, content);
  const heading = main.querySelector("h1");
  retitle();
  heading?.setAttribute("tabindex", "-1");
  putBack?.();
  putBack = undefined;
  if (arriving) heading?.focus({ preventScroll: true });
  scrollTo(0, keptPlace("scroll"));
}

function retitle() {
  const heading = slot("page").querySelector("h1");
  title = here().name ? `${heading?.textContent} · Fivefold` : "Fivefold";
  drawTitle();
}

/** A tab in the background shows how many games wait for the player. */
function drawTitle() {
  const waiting = activeGames().filter(waitsForMe).length;
  document.title = waiting ? `(${waiting}) ${title}` : title;
}

const keepScroll = () => slot("page").inert || keepPlace("scroll", Math.round(scrollY));

function redraw() {
  keepScroll();
  draw({ arriving: false });
}

/** @param {unknown} error */
const faultPage = (error) =>
  h(
    "div",
    { class: "empty" },
    diceRow([1, 2, 4, 5, 6]),
    h("h1", {}, t("fault.title")),
    h("p", {}, explain(error)),
    h("a", { class: "button", href: "/#/" }, t("fault.home")),
  );

/** @type {string | undefined} */
let newestNotice;
onMine((change) => {
  drawCounts();
  drawTitle();
  if (change.type === "game") return;
  const [item] = change.inbox.items;
  const isNews = change.type === "inbox" && item && !item.read && item.id !== newestNotice;
  newestNotice = item?.id;
  const { name, id } = here();
  if (isNews && item.kind !== "accepted" && name !== "inbox" && id !== item.game)
    announce(item).catch(complain);
});

onSession((before) => {
  const changed = before?.player.id !== me()?.id;
  // A visitor who becomes a guest is in the middle of starting a game, which must go on.
  if (changed && (before || !me()?.guest)) redraw();
  else drawMasthead(redraw);
});
// These pages take in new names by themselves, or show none but the player's own.
onRenamed(() => ["", "game", "boards", "register", "account"].includes(here().name) || redraw());
addEventListener("hashchange", () => {
  // An address that the gateway does not have shows this site too.
  if (location.pathname !== "/") location.replace(`/${location.hash}`);
  else draw({ arriving: true });
});
addEventListener("click", keepScroll, true);
addEventListener("scrollend", keepScroll);
addEventListener("pagehide", withdrawIfLeaving);
history.scrollRestoration = "manual";

guardPresses();
followMine();
followNames();
followAlerts();
draw({ arriving: here().name === "game" });
