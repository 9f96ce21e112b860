/** A link that anyone can accept: its maker shares it and waits, and a visitor takes it up. */

import { read } from "../api/http.js";
import { onMine } from "../api/mine.js";
import { me } from "../api/session.js";
import { acceptInvitation } from "../api/start.js";
import { entrance, go } from "../navigation.js";
import { diceRow } from "../parts/dice.js";
import { h } from "../parts/dom.js";
import { actionButton, complain, notify } from "../parts/notices.js";
import { t } from "../text/language.js";
import { playerName, rulesName, termsOf } from "../text/wording.js";

const POLL_MS = 5000;

/** @param {import("../navigation.js").Visit} visit */
export async function invitationPage({ id, signal }) {
  /** @returns {Promise<Api.Invitation>} */
  const load = () => read(`/v1/invitations/${id}`, signal);
  const invitation = await load();
  /** @param {string} title @param {import("../parts/dom.js").Child[]} children */
  const card = (title, ...children) =>
    h(
      "section",
      { class: "felt invitation" },
      diceRow([1, 2, 3, 4, 5]),
      h("h1", {}, title),
      h("p", { class: "lead" }, `${rulesName(invitation.rules)} · ${termsOf(invitation)}`),
      children,
    );

  if (invitation.game) {
    const link = h(
      "a",
      { class: "button gold", href: `#/game/${invitation.game}` },
      t("invitation.open"),
    );
    return card(t("invitation.taken"), link);
  }
  if (invitation.player.id === me()?.id) {
    const follow = () =>
      load().then(({ game }) => game && go(`/game/${game}`, { replace: true }), complain);
    onMine(follow, signal);
    // The game can appear a moment before the invitation names it.
    const poll = setInterval(follow, POLL_MS);
    signal.addEventListener("abort", () => clearInterval(poll));
    return card(t("invitation.share"), shareBox(), h("p", {}, t("invitation.waiting")));
  }
  const accept = async () =>
    go(`/game/${(await acceptInvitation(id, signal)).id}`, { replace: true });
  return card(
    t("invitation.from", { name: playerName(invitation.player) }),
    actionButton(t("table.accept"), accept, { class: "button gold" }),
    !me() &&
      h(
        "p",
        {},
        t("invitation.as_guest"),
        " ",
        h("a", { href: entrance("sign-in") }, t("sign_in.title")),
      ),
  );
}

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
