/** What stays at the top of every page for as long as it is true. */

import { checkBan } from "../api/sessions.js";
import { entrance, here } from "../navigation.js";
import { connection, onConnection } from "../state/connection.js";
import { activeGames, onMine } from "../state/mine.js";
import { meetPlayers } from "../state/players.js";
import { expiry, me, onSession, setSession } from "../state/session.js";
import { list, t } from "../text/language.js";
import { banText, nameOf } from "../text/wording.js";
import { fill, h, slot } from "./dom.js";
import { complain } from "./notices.js";

/** Games that began while this tab was open. @type {Set<string>} */
const begun = new Set();
/** Games in play that the player knows of. @type {Set<string>} */
const noticed = new Set();
let drawn = "";

export function followAlerts() {
  /** @type {Set<string> | undefined} */
  let playing;
  onMine(({ type }) => {
    const now = activeGames().filter(({ status }) => status === "playing");
    for (const { id } of now) if (playing && !playing.has(id) && type === "game") begun.add(id);
    playing = new Set(now.map(({ id }) => id));
    drawAlerts();
  });
  onConnection(drawAlerts);
  onSession(drawAlerts);
}

export function drawAlerts() {
  const state = connection();
  fill(slot("link"), (state === "lost" || state === "stalled") && h("p", {}, t(`link.${state}`)));
  drawNews().catch(complain);
}

/** Also after a reload or a lost connection, if a clock is running. */
function unnoticedStarts() {
  return activeGames().filter(({ id, status, seats, turn_seconds }) => {
    if (status !== "playing" || seats.length < 2) return false;
    if (here().id === id) noticed.add(id);
    const seat = seats.find(({ player }) => player === me()?.id);
    const isUntouched = seat && !seat.forfeited && !Object.keys(seat.card).length;
    return isUntouched && !noticed.has(id) && (turn_seconds !== null || begun.has(id));
  });
}

async function drawNews() {
  await meetPlayers(unnoticedStarts().slice(0, 1));
  const [first, ...others] = unnoticedStarts();
  const lines = first ? [others.length ? startsLine([first, ...others]) : startLine(first)] : [];
  const ended = expiry();
  if (ended) {
    const { ban, session } = ended;
    const way = session?.player.guest
      ? h(
          "button",
          { class: "switch", onclick: () => checkBan().catch(complain) },
          t("alert.try_again"),
        )
      : h("a", { href: entrance("sign-in") }, t("alert.sign_in"));
    lines.push(line(ban ? banText(ban) : t("alert.signed_out"), way, () => setSession(null)));
  }
  // Drawing it again for nothing could swallow a click.
  const markup = String(lines.map((each) => each.outerHTML));
  if (markup !== drawn) fill(slot("alerts"), lines);
  drawn = markup;
}

/** @param {Api.Game} game */
function startLine({ id, seats, turn_seconds }) {
  const others = seats.map(({ player }) => player).filter((player) => player !== me()?.id);
  const text = t(turn_seconds ? "alert.begun_timed" : "alert.begun", {
    names: list(others.map(nameOf)),
  });
  return line(text, h("a", { href: `#/game/${id}` }, t("alert.go_play")), () => noticed.add(id));
}

/** One line for them all, since a phone has no room for more. @param {Api.Game[]} games */
function startsLine(games) {
  const link = h("a", { href: "#/games" }, t("alert.go_games"));
  return line(t("alert.begun_many", { count: games.length }), link, () => {
    for (const { id } of games) noticed.add(id);
  });
}

/** @param {string} text @param {HTMLElement} link @param {() => unknown} dismiss */
function line(text, link, dismiss) {
  const onclick = () => {
    dismiss();
    drawAlerts();
  };
  const close = h("button", { class: "switch", "aria-label": t("alert.dismiss"), onclick }, "×");
  return h("p", {}, h("span", {}, text, " ", link), close);
}
