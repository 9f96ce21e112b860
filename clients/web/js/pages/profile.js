import { featured, ruleSets } from "../api/catalogue.js";
import { once, read } from "../api/client.js";
import { lineChart } from "../parts/chart.js";
import { fill, h } from "../parts/dom.js";
import { rulesDropdown } from "../parts/form.js";
import { gameRows } from "../parts/game-rows.js";
import { actionButton } from "../parts/notices.js";
import { pagedList } from "../parts/paged.js";
import { ratingCharts, ratingText } from "../parts/rating-charts.js";
import { reportPlayerButton } from "../parts/report.js";
import { me } from "../state/session.js";
import { cardIsFull } from "../table/evolve.js";
import { day, number, t } from "../text/language.js";
import { rulesName } from "../text/rules.js";
import { isErased, periodName, playerName } from "../text/wording.js";

/** @param {import("../navigation.js").Visit} visit */
export async function profilePage({ id, signal }) {
  const path = `/v1/players/${id}`;
  /** @type {Api.FullProfile} */
  const player = await read(path, signal);
  const isMe = player.id === me()?.id;
  /** @type {[Api.Rules[], Api.Page<Api.Game>, HTMLElement, HTMLElement, HTMLElement | null, HTMLElement | null]} */
  const [sets, recent, games, rivals, block, ratings] = await Promise.all([
    ruleSets(signal),
    read(`${path}/games?limit=100`, signal),
    pagedList(
      `${path}/games?limit=10`,
      (items) => gameRows(items, player.id, signal),
      t("games.none_ended"),
      signal,
    ),
    pagedList(
      `${path}/rivals?limit=10&order=games`,
      (items) => items.map(rivalRow),
      t("profile.no_rivals"),
      signal,
    ),
    me() && !isMe && !player.bot ? blockSwitch(player, signal) : null,
    ratingCharts(player, signal),
  ]);
  return h(
    "div",
    { class: "stack" },
    h(
      "div",
      { class: "section-title" },
      h("h1", {}, playerName(player)),
      h(
        "div",
        { class: "actions", hidden: isErased(player.name) },
        isMe
          ? h("a", { class: "button", href: "#/account" }, t("account.title"))
          : h(
              "a",
              { class: "button primary", href: `#/play?with=${player.id}` },
              t("play.challenge"),
            ),
        block,
        reportPlayerButton(player),
      ),
    ),
    Boolean(player.titles?.length) && h("div", { class: "actions" }, player.titles?.map(titleChip)),
    Boolean(player.cups?.length) && h("div", { class: "actions" }, player.cups?.map(cupChip)),
    h(
      "div",
      { class: "columns" },
      sets
        .filter((set) => featured(sets).includes(set) || hasPlayed(player.stats[set.id]))
        .map(({ id }) => statsCard(id, player.stats[id], player.ratings?.[id])),
    ),
    ratings,
    scoreChart(player, recent.items, sets),
    h(
      "div",
      { class: "columns wide" },
      h("section", {}, h("h2", {}, t("profile.recent")), games),
      h("section", {}, h("h2", {}, t("profile.rivals")), rivals),
    ),
  );
}

/** @param {{rules: string, period: string}} title */
const titleChip = ({ rules, period }) =>
  h(
    "a",
    { class: "chip", href: "#/champions" },
    t("champions.of", { rules: rulesName(rules), month: periodName(period) }),
  );

/** @param {Api.Schemas["Cup"]} cup */
const cupChip = ({ tournament, name }) =>
  h("a", { class: "chip", href: `#/tournament/${tournament}` }, t("cup.won", { name }));

/** @param {Api.Tally} tally */
const tallyText = ({ wins, ties, losses }) =>
  [
    t("tally.wins", { count: wins }),
    t("tally.ties", { count: ties }),
    t("tally.losses", { count: losses }),
  ].join(" · ");

/** @param {Api.Stats} [stats] */
const hasPlayed = (stats) => Boolean(stats?.games || stats?.wins || stats?.ties || stats?.losses);

/** @param {string} rules @param {Api.Stats} [stats] @param {Api.Rating} [rating] */
function statsCard(rules, stats, rating) {
  /** @param {string} name @param {number | null | undefined} value */
  const figure = (name, value, decimals = 0) =>
    h(
      "div",
      {},
      h("dt", {}, name),
      h("dd", {}, typeof value === "number" ? number(value, decimals) : "–"),
    );
  return h(
    "section",
    { class: "panel" },
    h("h2", { class: "minor" }, rulesName(rules)),
    h(
      "dl",
      { class: "figures" },
      figure(t("profile.best"), stats?.best),
      figure(t("profile.average"), stats?.average, 1),
      figure(t("profile.cards"), stats?.games ?? 0),
    ),
    Boolean(stats?.imported) &&
      h("p", { class: "help" }, t("profile.imported", { count: stats?.imported ?? 0 })),
    h("p", { class: "help" }, tallyText(stats ?? { wins: 0, ties: 0, losses: 0 })),
    rating && rating.games > 0 && h("p", {}, ratingText(rating)),
  );
}

/** @param {Api.Rival} rival */
const rivalRow = (rival) =>
  h(
    "li",
    {},
    h(
      "a",
      { class: "row", href: `#/player/${rival.opponent.id}` },
      h(
        "span",
        { class: "what" },
        h("strong", {}, playerName(rival.opponent)),
        h("small", {}, tallyText(rival)),
      ),
      h("span", { class: "figure" }, `${rival.wins} : ${rival.losses}`),
    ),
  );

/** @param {Api.Player} player @param {Api.Game[]} games newest first @param {Api.Rules[]} sets */
function scoreChart(player, games, sets) {
  /** @param {Api.Rules} rules */
  const cards = (rules) =>
    games.toReversed().flatMap((game) => {
      const seat = game.seats.find((each) => each.player === player.id);
      const counts =
        game.rules === rules.id &&
        !game.practice &&
        !game.voided &&
        seat &&
        !seat.disqualified &&
        cardIsFull(seat, rules);
      return counts ? [{ total: seat.total, date: day(game.created_at) }] : [];
    });
  const played = sets
    .filter((rules) => cards(rules).length)
    .sort((a, b) => cards(b).length - cards(a).length);
  if (!played[0]) return null;
  const holder = h("div", { class: "panel" });

  /** @param {string} id */
  function draw(id) {
    const scores = played.filter((rules) => rules.id === id).flatMap(cards);
    const totals = scores.map(({ total }) => total);
    const points = scores.map(({ total, date }, x) => ({
      x,
      y: total,
      label: `${total} · ${date}`,
    }));
    const chart = lineChart({
      summary: t("profile.chart", { scores: totals.join(", ") }),
      lines: [{ name: rulesName(id), points }],
      level: { name: t("profile.average"), y: totals.reduce((a, b) => a + b) / totals.length },
      ends: [scores[0]?.date ?? "", scores.at(-1)?.date ?? ""],
    });
    fill(holder, chart);
  }

  draw(played[0].id);
  const picker = rulesDropdown(played, played[0].id, draw);
  return h(
    "section",
    {},
    h(
      "div",
      { class: "section-title" },
      h("h2", {}, t("profile.scores")),
      played.length > 1 && picker,
    ),
    holder,
  );
}

/** @param {Api.Player} player @param {AbortSignal} signal */
async function blockSwitch(player, signal) {
  /** @type {Api.Page<Api.Player>} */
  const { items } = await read("/v1/me/blocks", signal);
  let blocked = items.some(({ id }) => id === player.id);
  const label = () => t(blocked ? "profile.unblock" : "profile.block");
  const button = actionButton(label(), async () => {
    await once.request(blocked ? "DELETE" : "PUT", `/v1/me/blocks/${player.id}`);
    blocked = !blocked;
    button.textContent = label();
  });
  return button;
}
