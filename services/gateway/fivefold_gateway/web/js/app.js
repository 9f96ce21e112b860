/** The site at `/`: picks the page for the address, and keeps the frame around it up to date. */

import { meetDeclines } from "./api/endings.js";
import { Refusal } from "./api/http.js";
import { onLink } from "./api/link.js";
import { activeGames, followMine, onMine, waitsForMe } from "./api/mine.js";
import { me, onSession } from "./api/session.js";
import { here } from "./navigation.js";
import { accountPage } from "./pages/account.js";
import { boardsPage } from "./pages/boards.js";
import { gamesPage } from "./pages/games.js";
import { homePage } from "./pages/home.js";
import { inboxPage, inboxText } from "./pages/inbox.js";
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
import { diceRow } from "./parts/dice.js";
import { fill, h, slot } from "./parts/dom.js";
import { drawCounts, drawMasthead } from "./parts/masthead.js";
import { complain, notify } from "./parts/notices.js";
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
  }),
);

let visiting = new AbortController();
let title = "Fivefold";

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
  drawMasthead(redraw);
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
    if (!page || !/^([\w-][\w.-]*)?$/.test(id)) throw new Refusal("not_found");
    content = await page({ id, query, signal, retitle });
  } catch (error) {
    if (!signal.aborted && !(error instanceof Refusal)) reportError(error);
    content = faultPage(error);
  }
  clearTimeout(slow);
  if (signal.aborted) return;
  main.inert = false;
  fill(main, content);
  const heading = main.querySelector("h1");
  retitle();
  heading?.setAttribute("tabindex", "-1");
  if (!arriving) return;
  heading?.focus({ preventScroll: true });
  scrollTo(0, 0);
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

const redraw = () => draw({ arriving: false });

/** @param {unknown} error */
const faultPage = (error) =>
  h(
    "div",
    { class: "empty" },
    diceRow([1, 2, 4, 5, 6]),
    h("h1", {}, t("fault.title")),
    h("p", {}, explain(error)),
    h("a", { class: "button", href: "#/" }, t("fault.home")),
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
  if (isNews && item.kind !== "accepted" && name !== "inbox" && id !== item.game) {
    const tell = () => notify(inboxText(item), { href: `#/game/${item.game}` });
    meetDeclines([item], visiting.signal).then(tell, complain);
  }
});

onSession((before) => {
  const changed = before?.player.id !== me()?.id;
  // A visitor who becomes a guest is in the middle of starting a game, which must go on.
  if (changed && (before || !me()?.guest)) redraw();
  else drawMasthead(redraw);
});
onLink((up) => fill(slot("link"), !up && h("p", {}, t("link.lost"))));
addEventListener("hashchange", () => draw({ arriving: true }));

followMine();
draw({ arriving: here().name === "game" });
