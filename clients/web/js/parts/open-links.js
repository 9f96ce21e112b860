/** The player's invitations that nobody has accepted yet. */

import { meetRules } from "../api/catalogue.js";
import { all, api, serverNow } from "../api/client.js";
import { withdrawInvitation } from "../api/start.js";
import { onMine } from "../state/mine.js";
import { moment, t } from "../text/language.js";
import { rulesName } from "../text/rules.js";
import { termsOf } from "../text/wording.js";
import { fill, h } from "./dom.js";
import { inTurn } from "./in-turn.js";
import { actionButton, complain, notify, reportDelay } from "./notices.js";

const EXPIRY_CHECK_MS = 1000;

/** A section that keeps itself up to date, and hides while it is empty.
 * @param {AbortSignal} signal */
export async function openLinks(signal) {
  const list = h("ul", { class: "rows" });
  const section = h("section", {}, h("h2", {}, t("games.links")), list);
  /** @type {Api.Invitation[]} */
  let links = [];
  let drawn = "";

  function show() {
    const open = links.filter((link) => Date.parse(link.expires_at) > serverNow());
    section.hidden = !open.length;
    // Drawing it again for nothing could swallow a click.
    const ids = String(open.map(({ id }) => id));
    if (ids !== drawn) fill(list, open.map(row));
    drawn = ids;
  }

  const load = inTurn(async () => {
    const latest = await all(api(signal).myInvitations());
    await meetRules(latest, signal);
    links = latest;
    show();
  });
  const refresh = () => load().catch(complain);

  /** @param {Api.Invitation} link */
  function row(link) {
    async function withdraw() {
      const inTime = await withdrawInvitation(link.id, signal, reportDelay);
      notify(t(inTime ? "invitation.withdrawn" : "invitation.taken"));
      await refresh();
    }
    const until = t("offer.until", { time: moment(link.expires_at) });
    return h(
      "li",
      { class: "row" },
      h(
        "a",
        { class: "what", href: `#/join/${link.id}`, "data-key": link.id },
        h("strong", {}, rulesName(link.rules)),
        h("small", {}, termsOf(link)),
        h("small", {}, until),
      ),
      actionButton(t("invitation.withdraw"), withdraw, {
        "data-key": `withdraw ${link.id}`,
      }),
    );
  }

  // Nothing is pushed about links. One that is taken comes as a game; another tab's show on return.
  onMine((change) => change.type === "inbox" || refresh(), signal);
  addEventListener("focus", refresh, { signal });
  const ticking = setInterval(show, EXPIRY_CHECK_MS);
  signal.addEventListener("abort", () => clearInterval(ticking));
  await refresh();
  show();
  return section;
}
