import { isAdmitted, isForMembers } from "../api/access.js";
import { site } from "../api/catalogue.js";
import { once, Refusal, refusedWith } from "../api/client.js";
import { prepareToSwitch } from "../api/sessions.js";
import { go } from "../navigation.js";
import { confirmed } from "../parts/confirm.js";
import { h } from "../parts/dom.js";
import { field, form } from "../parts/form.js";
import { registerLink } from "../parts/ways-in.js";
import { activeGames, isOpen } from "../state/mine.js";
import { meetPlayers } from "../state/players.js";
import { me, setSession } from "../state/session.js";
import { list, t } from "../text/language.js";
import { nameOf } from "../text/wording.js";

/** @param {import("../navigation.js").Visit} visit */
export function signInPage({ query, signal }) {
  /** @param {(name: string) => string} value */
  async function signIn(value) {
    if (me()?.guest && !(await mayLeaveGuest(signal))) return;
    const body = { login: value("login"), password: value("password") };
    try {
      const session = await once.request("POST", "/v1/sessions", body);
      await prepareToSwitch();
      setSession(session);
    } catch (error) {
      // Here this code means something other than it does at the table.
      if (refusedWith(error, "unauthenticated")) throw new Refusal("wrong_password", "");
      throw error;
    }
    go(query.get("next") ?? "/", { replace: true });
  }
  const register = registerLink();
  return h(
    "div",
    { class: "panel narrow" },
    h("h1", {}, t("sign_in.title")),
    !isAdmitted() && h("p", {}, t("sign_in.members")),
    !me() && !site().guests && !isForMembers() && h("p", {}, t("sign_in.no_guests")),
    me()?.guest && guestNote(),
    form(t("sign_in.submit"), signIn, [
      field("login", t("field.login"), { autocomplete: "username", autocapitalize: "none" }),
      field("password", t("field.password"), {
        type: "password",
        autocomplete: "current-password",
      }),
    ]),
    h("p", {}, h("a", { href: "#/reset" }, t("reset.title"))),
    register && h("p", {}, t("sign_in.no_account"), " ", register),
  );
}

const guestsLoss = () => t(site().registration ? "sign_in.as_guest" : "sign_in.leaves_guest");

const guestNote = () =>
  h(
    "p",
    {},
    guestsLoss(),
    " ",
    isForMembers() && h("a", { href: "#/account" }, t("sign_in.guest_data")),
  );

/** Asks first if anybody is, or may be, in an open game with the guest.
 * @param {AbortSignal} signal */
async function mayLeaveGuest(signal) {
  const ask = (/** @type {string} */ detail) =>
    confirmed({ question: t("sign_in.question"), detail, yes: t("sign_in.anyway") }, signal);
  // A site for members does not list a guest's games.
  if (isForMembers()) return ask(guestsLoss());
  /** @type {Api.Page<Api.Game>} */
  const { items } = await once.request("GET", "/v1/me/games?status=active&limit=100");
  // The list can trail a game that has only just begun or ended.
  const games = [...items, ...activeGames()].filter(isOpen);
  const opponents = new Set(games.flatMap(({ seats }) => seats.map(({ player }) => player)));
  opponents.delete(me()?.id ?? "");
  if (!opponents.size) return true;
  await meetPlayers(games, signal);
  return ask(t("sign_in.abandons", { names: list([...opponents].map(nameOf)) }));
}
