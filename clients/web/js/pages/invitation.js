/** A link that anyone can accept: its maker shares it and waits, and a visitor takes it up. */

import { mustSignIn } from "../api/access.js";
import { meetRules } from "../api/catalogue.js";
import { api, once, Refusal, read, refusedWith, serverNow } from "../api/client.js";
import { acceptInvitation, hasShortClock, withdrawInvitation } from "../api/start.js";
import { entrance, go } from "../navigation.js";
import { diceRow } from "../parts/dice.js";
import { fill, h } from "../parts/dom.js";
import { actionButton, notify, reportDelay } from "../parts/notices.js";
import { asPlayer } from "../parts/ways-in.js";
import { onMine } from "../state/mine.js";
import { me } from "../state/session.js";
import { duration, moment, t } from "../text/language.js";
import { rulesName } from "../text/rules.js";
import { playerName, termsOf } from "../text/wording.js";

/** @typedef {import("../parts/dom.js").Child} Child */

const POLL_MS = 5000;
/** The server's clock is known here only this well. */
const CLOCK_DOUBT_MS = 2000;

/** @param {import("../navigation.js").Visit} visit */
export async function invitationPage({ id, signal, retitle }) {
  const invitation = await api(signal).invitation(id).catch(nullIfGone);
  if (invitation) await meetRules([invitation], signal);
  const page = h("section", { class: "felt invitation" });
  const terms = invitation && `${rulesName(invitation.rules)} · ${termsOf(invitation)}`;
  /** @param {string} title @param {Child[]} children */
  function show(title, ...children) {
    const heading = h("h1", { tabindex: -1 }, title);
    fill(
      page,
      diceRow([1, 2, 3, 4, 5]),
      heading,
      terms && h("p", { class: "lead" }, terms),
      children,
    );
    if (!page.isConnected) return page;
    heading.focus({ preventScroll: true });
    retitle();
    return page;
  }
  /** @param {string} game */
  const showTaken = (game) =>
    show(t("invitation.taken"), onward(`#/game/${game}`, t("invitation.open")));
  const newGame = () => onward("#/play?against=link", t("play.title"));

  if (!invitation)
    return show(t("invitation.closed"), h("p", {}, t("invitation.closed_help")), newGame());
  if (invitation.game) return showTaken(invitation.game);

  const maker = invitation.player.id;
  const mine = maker === me()?.id;
  const expiresAt = Date.parse(invitation.expires_at);
  // Others cannot tell whether a private link has been withdrawn or accepted.
  const endedEarly = invitation.private && !mine ? "closed" : "withdrawn";
  let open = true;
  let accepting = false;

  /** @param {"withdrawn" | "expired" | "closed"} how */
  function close(how) {
    if (!open) return;
    open = false;
    const help = t(mine ? "invitation.nobody_can" : "invitation.ask_again");
    show(t(`invitation.${how}`), h("p", {}, help), newGame());
  }

  async function look() {
    if (!open || accepting) return;
    // A look that fails is followed by the next.
    const latest = await once
      .invitation(id)
      .catch(nullIfGone)
      .catch(() => invitation);
    if (!open || accepting || signal.aborted) return;
    if (!latest) close(serverNow() + CLOCK_DOUBT_MS < expiresAt ? endedEarly : "expired");
    else if (latest.game) {
      open = false;
      if (mine) go(`/game/${latest.game}`, { replace: true });
      else showTaken(latest.game);
    }
  }

  async function withdraw() {
    if (await withdrawInvitation(id, signal, reportDelay)) close("withdrawn");
    else await look();
  }

  async function accept() {
    accepting = true;
    try {
      go(`/game/${(await acceptInvitation(id, signal)).id}`, { replace: true });
    } catch (error) {
      accepting = false;
      if (refusedWith(error, "not_found", "not_challenged")) await look();
      if (refusedWith(error, "blocked") && (await hasBlocked(maker, signal)))
        throw new Refusal("blocked_by_me", maker);
      if (open) throw error;
    }
  }

  onMine(look, signal);
  addEventListener("focus", look, { signal });
  // Nothing is pushed about a link, and its game can appear a moment before the link names it.
  const poll = setInterval(look, POLL_MS);
  signal.addEventListener("abort", () => clearInterval(poll));

  const until = h("p", {}, t("offer.until", { time: moment(invitation.expires_at) }));
  if (mine) {
    const { turn_seconds } = invitation;
    const timed = hasShortClock(invitation)
      ? "invitation.waiting_short"
      : "invitation.waiting_timed";
    const advice = turn_seconds
      ? t(timed, { time: duration(turn_seconds) })
      : t("invitation.waiting");
    const button = actionButton(t("invitation.withdraw"), withdraw);
    return show(t("invitation.share"), shareBox(), h("p", {}, advice), until, button);
  }
  return show(
    t("invitation.from", { name: playerName(invitation.player) }),
    actionButton(t("table.accept"), asPlayer("accept", accept, signal), { class: "button gold" }),
    until,
    mustSignIn() && h("p", {}, t("invitation.sign_in_first")),
    me()?.guest !== false &&
      !mustSignIn() &&
      h(
        "p",
        {},
        t("invitation.as_guest"),
        " ",
        h("a", { href: entrance("sign-in") }, t("sign_in.title")),
      ),
  );
}

/** Withdrawn, or expired. @param {unknown} error */
function nullIfGone(error) {
  if (refusedWith(error, "not_found", "method_not_allowed")) return null;
  throw error;
}

/** @param {string} player @param {AbortSignal} signal */
async function hasBlocked(player, signal) {
  /** @type {Api.Page<Api.Player>} */
  const { items } = await read("/v1/me/blocks", signal);
  return items.some(({ id }) => id === player);
}

/** @param {string} href @param {string} text */
const onward = (href, text) => h("a", { class: "button gold", href }, text);

function shareBox() {
  const address = h("input", {
    readonly: true,
    value: location.href,
    "aria-label": t("invitation.link"),
  });
  async function copy() {
    address.select();
    try {
      await navigator.clipboard.writeText(address.value);
      notify(t("invitation.copied"));
    } catch {
      // Pages on plain HTTP get no clipboard, apart from this older way to it.
      notify(t(document.execCommand("copy") ? "invitation.copied" : "invitation.copy_yourself"));
    }
  }
  return h(
    "div",
    { class: "share" },
    address,
    actionButton(t("invitation.copy"), copy, { class: "button gold" }),
  );
}
