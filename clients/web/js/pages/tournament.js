/** One tournament, live. A player who is here when their game begins is taken to it. */

import { meetRules } from "../api/catalogue.js";
import { api, Refusal } from "../api/client.js";
import { bePlayer } from "../api/start.js";
import { go } from "../navigation.js";
import { confirmed } from "../parts/confirm.js";
import { fill, h } from "../parts/dom.js";
import { liveMark } from "../parts/live-mark.js";
import { actionButton, notify, reportDelay } from "../parts/notices.js";
import { asPlayer } from "../parts/ways-in.js";
import { me } from "../state/session.js";
import { t } from "../text/language.js";
import { followTournament, isOver, myGame } from "../tournament/following.js";
import {
  cupName,
  leaderLine,
  orderLine,
  roundPanel,
  standingsTable,
  stateLine,
  termsLine,
} from "../tournament/parts.js";

const ROWS = 32;

/** @param {import("../navigation.js").Visit} visit */
export async function tournamentPage({ id, signal, retitle }) {
  let tournament = await api(signal).tournament(id);
  await meetRules([tournament], signal);
  let [most, drawn] = [ROWS, ""];
  const title = h("h1");
  const live = liveMark(signal);
  const [state, terms] = [h("p", { class: "lead", role: "status" }), h("p", { class: "help" })];
  const [leader, order] = [h("p"), h("p", { class: "help" })];
  const actions = h("div", { class: "actions" });
  const standings = h("div", { class: "panel" });
  const rounds = h("div", {
    class: "rounds",
    role: "region",
    tabindex: 0,
    "aria-label": t("cup.rounds"),
  });
  const more = actionButton(t("more"), () => {
    most *= 4;
    draw();
  });
  const server = api(signal, reportDelay);

  /** @param {Api.Tournament} latest */
  function show(latest) {
    if (latest.version < tournament.version) return;
    const [before, game] = [myGame(tournament), myGame(latest)];
    tournament = latest;
    if (game && game !== before) go(`/game/${game}`);
    else draw();
  }

  /** @param {"leave" | "cancel"} what */
  const isSure = (what) =>
    confirmed(
      {
        question: t(`cup.${what}_question`, { name: tournament.name }),
        detail: t(`cup.${what}_detail`),
        yes: t(`cup.${what}`),
      },
      signal,
    );

  async function join() {
    await bePlayer();
    try {
      await server.joinTournament(id);
    } catch (error) {
      // Only a ban or too many leavings forbid a join.
      if (!(error instanceof Refusal) || error.code !== "forbidden" || error.ban) throw error;
      return void notify(t("cup.left_too_often"));
    }
    // The replies to joining and leaving have only some of the standings.
    show(await server.tournament(id));
  }

  async function leave() {
    if (tournament.status !== "open" && !(await isSure("leave"))) return;
    await server.leaveTournament(id);
    show(await server.tournament(id));
  }

  const cancel = async () => (await isSure("cancel")) && show(await server.cancelTournament(id));
  const start = async () => show(await server.startTournament(id));

  function drawActions() {
    const { status, organiser } = tournament;
    const mine = tournament.standings.find(({ player }) => player.id === me()?.id);
    const [isOpen, goesOn] = [status === "open", status === "open" || status === "playing"];
    const [isMine, isIn, game] = [
      organiser.id === me()?.id,
      mine?.out === false,
      myGame(tournament),
    ];
    // Drawing them again for nothing could swallow a click.
    const shape = String([status, isMine, isIn, game]);
    if (shape === drawn) return;
    drawn = shape;
    const primary = { class: "button primary" };
    fill(
      actions,
      game && h("a", { ...primary, href: `#/game/${game}` }, t("alert.go_play")),
      isOpen && !mine && actionButton(t("cup.join"), asPlayer("join", join, signal), primary),
      isOpen && isMine && actionButton(t("cup.start"), start),
      goesOn && isIn && actionButton(t("cup.leave"), leave),
      goesOn && isMine && actionButton(t("cup.cancel"), cancel),
      goesOn && isIn && !game && h("p", { class: "help" }, t("cup.stay")),
    );
  }

  function draw() {
    const isBracket = tournament.format === "knockout";
    /** @param {Api.Pairing[]} pairings */
    const firstAndMine = (pairings) =>
      pairings.filter(({ players }, n) => n < most || players.includes(me()?.id ?? ""));
    const panels = tournament.rounds.map((_, index) => roundPanel(tournament, index, firstAndMine));
    title.textContent = cupName(tournament);
    leader.textContent = leaderLine(tournament);
    leader.hidden = !leader.textContent;
    order.textContent = orderLine(tournament);
    if (state.textContent !== stateLine(tournament)) state.textContent = stateLine(tournament);
    terms.textContent = termsLine(tournament);
    drawActions();
    fill(standings, standingsTable(tournament, most));
    fill(rounds, isBracket ? panels : panels.reverse());
    rounds.toggleAttribute("data-bracket", isBracket);
    rounds.hidden = !panels.length;
    live.hidden = isOver(tournament);
    more.hidden = tournament.entrants <= most;
    if (title.isConnected) retitle();
  }

  draw();
  // On a phone only one round of a bracket fits, and the latest matters most.
  requestAnimationFrame(() => rounds.scrollTo(rounds.scrollWidth, 0));
  followTournament(tournament, show, signal);
  const wall = h("a", { href: `/dashboard?tournament=${id}` }, t("dashboard.title"));
  return h(
    "div",
    { class: "stack tournament" },
    h(
      "section",
      { class: "flow" },
      h("div", { class: "section-title" }, title, live, wall),
      state,
      leader,
      terms,
      actions,
    ),
    rounds,
    h("section", { class: "flow" }, h("h2", {}, t("cup.standings")), standings, more, order),
  );
}
