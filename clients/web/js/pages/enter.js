/** The page that a backend's one-time link opens. It signs the link's player in. */

import { otherClient, refusedWith } from "../api/client.js";
import { prepareToSwitch } from "../api/sessions.js";
import { go, hideInAddress } from "../navigation.js";
import { h } from "../parts/dom.js";
import { actionButton, isExpected, notify } from "../parts/notices.js";
import { me, setSession } from "../state/session.js";
import { thisTab } from "../storage.js";
import { t } from "../text/language.js";
import { explain, playerName } from "../text/wording.js";

/**
 * The tab keeps it for a reload. It has no code once the server has refused that.
 * @typedef {{player: string, code?: string, isAgreed?: boolean}} Link
 */

const keptLink = () => /** @type {Link | null} */ (thisTab.recall("link"));
const keep = (/** @type {Link | null} */ link) => thisTab.remember("link", link);

/** A code works once, so a page that is drawn again waits for the same request.
 * @type {Map<string, Promise<void>>} */
const underWay = new Map();

/** @param {import("../navigation.js").Visit} visit */
export async function enterPage({ id: code, signal, redraw }) {
  if (code) {
    // A code begins with its player's id.
    keep({ player: code.split(".")[0] ?? "", code });
    hideInAddress("/enter");
  }
  const [link, current] = [keptLink(), me()];
  if (link?.code && current && current.id !== link.player && !link.isAgreed)
    return question(link, current, redraw);
  try {
    if (link?.code) await useOnce(link.code, link.player);
  } catch (error) {
    if (!isExpected(error)) throw error;
    const again = actionButton(t("alert.try_again"), redraw, { class: "button primary" });
    return panel(t("sign_in.title"), explain(error), again);
  }
  if (me() && (!link || link.player === me()?.id)) {
    if (!signal.aborted) leave();
    return panel(t("sign_in.title"), t("loading"));
  }
  const onward = h("a", { class: "button", href: "#/" }, t("fault.home"));
  return panel(t("enter.dead"), t("enter.dead_help"), onward);
}

function leave() {
  keep(null);
  go("/", { replace: true });
}

/** @param {string} code @param {string} player */
function useOnce(code, player) {
  const using = underWay.get(code) ?? use(code, player).finally(() => underWay.delete(code));
  underWay.set(code, using);
  return using;
}

/** @param {string} code @param {string} player */
async function use(code, player) {
  /** @type {Api.Session | null} */
  const session = await otherClient(null, 0)
    .request("POST", "/v1/sessions/link", { code })
    .catch((error) => {
      if (!refusedWith(error, "invalid_request")) throw error;
      return null;
    });
  if (session && me()?.id !== player) await prepareToSwitch();
  if (keptLink()?.code === code) keep({ player });
  if (!session) return;
  setSession(session);
  notify(t("enter.done", { name: playerName(session.player) }));
}

/** @param {Link} link @param {Api.Player} current @param {() => void} redraw */
function question(link, current, redraw) {
  function agree() {
    keep({ ...link, isAgreed: true });
    redraw();
  }
  const name = playerName(current);
  return panel(
    t("enter.question"),
    t(current.guest ? "enter.replaces_guest" : "enter.replaces", { name }),
    actionButton(t("enter.stay", { name }), leave),
    actionButton(t("sign_in.anyway"), agree, { class: "button primary" }),
  );
}

/** @param {string} title @param {string} text @param {HTMLElement[]} actions */
const panel = (title, text, ...actions) =>
  h(
    "div",
    { class: "panel narrow flow" },
    h("h1", {}, title),
    h("p", {}, text),
    h("div", { class: "actions" }, actions),
  );
