/** The site at `/`: picks the page for the address, and keeps the frame around it up to date. */

import { isAdmitted } from "./api/access.js";
import { followAccess, loadSite, site } from "./api/catalogue.js";
import { followBan, revokeSessions } from "./api/sessions.js";
import { withdrawIfLeaving } from "./api/start.js";
import { go, here } from "./navigation.js";
import { accountPage } from "./pages/account.js";
import { boardsPage } from "./pages/boards.js";
import { championsPage } from "./pages/champions.js";
import { confirmPage } from "./pages/confirm.js";
import { enterPage } from "./pages/enter.js";
import { gamesPage } from "./pages/games.js";
import { homePage } from "./pages/home.js";
import { announce, inboxPage } from "./pages/inbox.js";
import { invitationPage } from "./pages/invitation.js";
import { organisePage } from "./pages/organise.js";
import { playPage } from "./pages/play.js";
import { profilePage } from "./pages/profile.js";
import { registerPage } from "./pages/register.js";
import { replayPage } from "./pages/replay.js";
import { resetPage } from "./pages/reset.js";
import { reviewPage } from "./pages/review.js";
import { rulesPage } from "./pages/rules.js";
import { searchPage } from "./pages/search.js";
import { signInPage } from "./pages/sign-in.js";
import { tablePage } from "./pages/table.js";
import { tournamentPage } from "./pages/tournament.js";
import { tournamentsPage } from "./pages/tournaments.js";
import { unsubscribePage } from "./pages/unsubscribe.js";
import { watchPage } from "./pages/watch.js";
import { drawAlerts, followAlerts } from "./parts/alerts.js";
import { currentCall, onCall } from "./parts/call-player.js";
import { slot } from "./parts/dom.js";
import { drawCounts, drawMasthead } from "./parts/masthead.js";
import { clearNotices, complain } from "./parts/notices.js";
import { Router } from "./router.js";
import { activeGames, followMine, onMine, waitsForMe } from "./state/mine.js";
import { followNames, onRenamed } from "./state/players.js";
import { me, onSession } from "./state/session.js";
import { loadLanguage } from "./text/language.js";

/** @typedef {import("./navigation.js").Visit} Visit */
/** @typedef {import("./router.js").Page} Page */

/** @type {Map<string, Page>} */
const PAGES = new Map(
  Object.entries({
    "": homePage,
    play: playPage,
    search: searchPage,
    watch: watchPage,
    tournaments: tournamentsPage,
    tournament: tournamentPage,
    organise: organisePage,
    join: invitationPage,
    game: tablePage,
    replay: replayPage,
    review: reviewPage,
    games: forPlayers(gamesPage),
    inbox: forPlayers(inboxPage),
    account: forPlayers(accountPage),
    boards: boardsPage,
    champions: championsPage,
    player: profilePage,
    rules: rulesPage,
    register: registerPage,
    "sign-in": signInPage,
    enter: enterPage,
    reset: resetPage,
    confirm: confirmPage,
    unsubscribe: unsubscribePage,
  }),
);

/** On a site for members, every other page is closed to visitors and guests. */
const OPEN_PAGES = "rules register sign-in enter reset confirm unsubscribe account".split(" ");

await Promise.all([loadSite(), loadLanguage()]);

let title = site().name;

/** @param {(visit: Visit, player: Api.Player) => Promise<HTMLElement>} page @returns {Page} */
function forPlayers(page) {
  return (visit) => {
    const player = me();
    return player ? page(visit, player) : signInFirst(visit);
  };
}

/** Signing in leads to the same address, so the session's change draws the page. @type {Page} */
const signInFirst = (visit) =>
  signInPage({ ...visit, query: new URLSearchParams({ next: location.hash.slice(1) }) });

/** @param {string} name */
function pageNamed(name) {
  // The gateway answers an address that it does not have with this site.
  const page = location.pathname === "/" ? PAGES.get(name) : undefined;
  return page && !isAdmitted() && !OPEN_PAGES.includes(name) ? signInFirst : page;
}

const router = new Router(pageNamed, drawFrame, retitle);
const { redraw } = router;

function drawFrame() {
  drawMasthead(redraw);
  drawAlerts();
}

function retitle() {
  const heading = slot("page").querySelector("h1");
  title = here().name ? `${heading?.textContent} · ${site().name}` : site().name;
  drawTitle();
}

/** A tab in the background shows how many games wait for the player. */
function drawTitle() {
  const waiting = activeGames().filter(waitsForMe).length;
  const shown = currentCall() ? `${currentCall()} · ${site().name}` : title;
  document.title = waiting ? `(${waiting}) ${shown}` : shown;
}
onCall(drawTitle);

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
  const { name, query } = here();
  if (changed && before) clearNotices();
  // Another tab may have signed in.
  if (changed && name === "sign-in" && me()?.guest === false)
    go(query.get("next") ?? "/", { replace: true });
  // A visitor who becomes a guest is in the middle of starting a game, which must go on.
  if (changed && (before || !me()?.guest)) router.drawAfresh();
  else if (before?.player.guest && !me()?.guest) redraw();
  else drawMasthead(redraw);
});
// These pages take in new names by themselves, or show none but the player's own.
onRenamed(() => ["", "game", "boards", "register", "account"].includes(here().name) || redraw());
addEventListener(
  "hashchange",
  () => location.pathname === "/" || location.replace(`/${location.hash}`),
);
addEventListener("pagehide", withdrawIfLeaving);

followAccess(() => location.reload());
followMine();
followNames();
followAlerts();
followBan();
revokeSessions();
router.start({ arriving: here().name === "game" });
