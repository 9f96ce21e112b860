/** Setting up a game: alone, against bots or players, or by a link. The address keeps the choices. */

import { randomHex } from "../../client/client.js";
import { mustSignIn } from "../api/access.js";
import { offeredSets } from "../api/catalogue.js";
import { api, read } from "../api/client.js";
import { invite, startGame, usualLife } from "../api/start.js";
import { go, noteInAddress } from "../navigation.js";
import { fill, h } from "../parts/dom.js";
import { choices, dropdown, form, rulesChoice, tick } from "../parts/form.js";
import { notify, reportDelay } from "../parts/notices.js";
import { playerSearch } from "../parts/player-search.js";
import { asPlayer } from "../parts/ways-in.js";
import { me } from "../state/session.js";
import { duration, t } from "../text/language.js";
import { playerName, textOr } from "../text/wording.js";

const MOST_OPPONENTS = 3;
const TURN_SECONDS = [60, 300, 3600, 86_400, 259_200];
const LIFE_SECONDS = [300, 900, 3600, 86_400, 259_200, 604_800];
const LONGEST_LINK_LIFE = 30 * 86_400;
const KINDS = /** @type {const} */ (["solo", "bot", "players", "link"]);

/** @param {import("../navigation.js").Visit} visit */
export async function playPage({ query, signal }) {
  const named = query.get("with");
  /** @type {[Api.Rules[], Api.Bot[], Api.Page<Api.Player>]} */
  const [sets, bots, found] = await Promise.all([
    offeredSets(signal),
    api(signal).bots(),
    named ? read(`/v1/players?ids=${encodeURIComponent(named)}`, signal) : { items: [] },
  ]);
  const opponents = found.items.slice(0, MOST_OPPONENTS);
  /** @template {{id: string}} T @param {T[]} known @param {string} name */
  const chosenId = (known, name) =>
    (known.find(({ id }) => id === query.get(name)) ?? known[0])?.id ?? "";
  /** @param {number[]} known @param {string} name */
  const chosenTime = (known, name) => known.find((each) => String(each) === query.get(name));
  /** @type {Api.Terms} */
  const terms = {
    rules: chosenId(sets, "rules"),
    practice: query.has("practice"),
    turn_seconds: chosenTime(TURN_SECONDS, "pace") ?? null,
  };
  /** @type {string} */
  let kind = KINDS.find((each) => each === query.get("against")) ?? (named ? "players" : "solo");
  let bot = chosenId(bots, "bot");

  const noteChoices = () =>
    noteInAddress({
      rules: terms.rules,
      against: kind,
      bot: kind === "bot" ? bot : "",
      with: String(opponents.map(({ id }) => id)),
      pace: String(terms.turn_seconds ?? ""),
      life: chosenLife === null ? "longest" : String(chosenLife ?? ""),
      claim: autoClaim.checked ? "yes" : "",
      practice: practice.checked ? "yes" : "",
      private: isPrivate.checked ? "yes" : "",
      friendly: friendly.checked ? "yes" : "",
    });

  const botChoice = choices(
    "bot",
    t("play.level"),
    bots.map(({ id, name, level }) => ({
      value: id,
      label: textOr(`name.${id}`, name),
      help: textOr(`level.${level}`, ""),
    })),
    bot,
    (id) => {
      bot = id;
    },
  );
  const players = opponentPicker(opponents, bots, takeChange, signal);
  const pace = dropdown(
    "pace",
    t("play.pace"),
    [["", t("play.no_limit")], ...TURN_SECONDS.map(timeOption)],
    String(terms.turn_seconds ?? ""),
    (seconds) => {
      terms.turn_seconds = Number(seconds) || null;
      showLife();
    },
  );
  const practice = h("input", { type: "checkbox", checked: terms.practice });
  const autoClaim = h("input", { type: "checkbox", checked: query.has("claim") });
  const claiming = tick(autoClaim, t("play.auto_claim"), t("play.auto_claim_help"));
  const isPrivate = h("input", { type: "checkbox", checked: query.has("private") });
  const friendly = h("input", { type: "checkbox", checked: query.has("friendly") });
  const unrating = tick(friendly, t("terms.friendly"), t("play.friendly_help"));
  const life = h("div");
  /** Undefined until the player chooses, and null for as long as can be.
   * @type {number | null | undefined} */
  let chosenLife = query.get("life") === "longest" ? null : chosenTime(LIFE_SECONDS, "life");
  const lifeSeconds = () => (chosenLife === undefined ? usualLife(terms) : chosenLife);
  /** The same offer from this form is the same link, however often it is sent. */
  const keys = new Map();

  /** Only a public duel between registered players is. */
  function mayBeRated() {
    if (practice.checked || isPrivate.checked) return false;
    // A guest may register before anybody accepts their link.
    if (kind !== "players") return kind === "link";
    const isRegistered = me()?.guest === false || mustSignIn();
    return isRegistered && opponents.length < 2 && !opponents.some((one) => one.bot || one.guest);
  }

  function takeChange() {
    unrating.hidden = !mayBeRated();
    noteChoices();
  }

  function showLife() {
    const longest = kind === "link" ? duration(LONGEST_LINK_LIFE) : t("play.no_limit");
    const field = dropdown(
      "life",
      t("play.life"),
      [...LIFE_SECONDS.map(timeOption), ["", longest]],
      String(lifeSeconds() ?? ""),
      (seconds) => {
        chosenLife = Number(seconds) || null;
      },
    );
    if (terms.turn_seconds) field.append(h("p", { class: "help" }, t("play.life_help")));
    fill(life, field);
    claiming.hidden = Boolean(pace.hidden) || !terms.turn_seconds;
  }

  /** @param {Api.Offer} offer */
  async function makeLink(offer) {
    const text = JSON.stringify(offer);
    if (!keys.has(text)) keys.set(text, randomHex());
    go(`/join/${(await invite(offer, keys.get(text), signal, reportDelay)).id}`);
  }

  async function begin() {
    const timed = kind === "players" || kind === "link";
    const agreed = {
      ...terms,
      practice: practice.checked,
      private: isPrivate.checked,
      friendly: friendly.checked && mayBeRated(),
      turn_seconds: timed ? terms.turn_seconds : null,
      auto_claim: autoClaim.checked && !claiming.hidden,
      expires_in: timed ? lifeSeconds() : null,
    };
    if (kind === "link") return makeLink(agreed);
    const ids = { bot: [bot], players: opponents.map(({ id }) => id) }[kind] ?? [];
    if (kind === "players" && !ids.length) {
      players.querySelector("input")?.focus();
      return notify(t("play.pick_someone"), { fault: true });
    }
    go(`/game/${(await startGame(agreed, ids, signal)).id}`);
  }

  const setup = form("", asPlayer("begin", begin, signal), [
    rulesChoice(sets, terms.rules, (id) => {
      terms.rules = id;
    }),
    choices(
      "against",
      t("play.against"),
      KINDS.map((value) => ({
        value,
        label: t(`against.${value}`),
        help: t(`against.${value}_help`),
      })),
      kind,
      choose,
    ),
    botChoice,
    players,
    pace,
    life,
    claiming,
    tick(practice, t("terms.practice"), t("play.practice_help")),
    tick(isPrivate, t("terms.private"), t("play.private_help")),
    unrating,
  ]);

  /** @param {string} chosen */
  function choose(chosen) {
    kind = chosen;
    botChoice.hidden = kind !== "bot";
    players.hidden = kind !== "players";
    pace.hidden = kind !== "players" && kind !== "link";
    life.hidden = pace.hidden;
    unrating.hidden = !mayBeRated();
    showLife();
    const label =
      { players: t("play.challenge"), link: t("play.make_link") }[kind] ?? t("play.start");
    setup.lastElementChild?.replaceChildren(label);
  }

  choose(kind);
  setup.addEventListener("change", takeChange);
  const title = h(
    "div",
    { class: "section-title" },
    h("h1", {}, t("play.title")),
    h("a", { class: "button primary", href: "#/search" }, t("now.title")),
    h("a", { href: "#/tournaments" }, t("cups.title")),
    h("a", { href: "#/watch" }, t("watch.title")),
  );
  return h("div", { class: "stack medium" }, title, setup);
}

/** @param {number} seconds @returns {[string, string]} */
const timeOption = (seconds) => [String(seconds), duration(seconds)];

/** @param {Api.Player[]} opponents changed in place @param {Api.Bot[]} bots
 * @param {() => void} onChange @param {AbortSignal} signal */
function opponentPicker(opponents, bots, onChange, signal) {
  const seated = h("div", { class: "actions", role: "status" });
  /** @param {Api.Player} player */
  const chip = (player) => {
    const name = playerName(player);
    const onclick = () => {
      opponents.splice(opponents.indexOf(player), 1);
      show();
      onChange();
      search.querySelector("input")?.focus();
    };
    const label = t("play.remove", { name });
    return h(
      "button",
      { type: "button", class: "chip seated", "aria-label": label, onclick },
      name,
    );
  };
  const show = () => fill(seated, opponents.map(chip));
  /** @param {Api.Player} player */
  const offer = (player) => {
    const name = playerName(player);
    const onclick = () => {
      if (opponents.some(({ id }) => id === player.id)) return;
      if (opponents.length === MOST_OPPONENTS) return notify(t("play.table_full"), { fault: true });
      opponents.push(player);
      show();
      onChange();
    };
    return h(
      "button",
      { type: "button", class: "chip", "aria-label": t("play.add", { name }), onclick },
      name,
    );
  };
  const search = playerSearch((player) => (player.id === me()?.id ? null : offer(player)), signal);
  show();
  return h(
    "fieldset",
    { class: "opponents" },
    h("legend", {}, t("play.opponents")),
    seated,
    search,
    h(
      "div",
      { class: "actions" },
      bots.map((bot) => offer({ ...bot, guest: false, bot: true })),
    ),
  );
}
