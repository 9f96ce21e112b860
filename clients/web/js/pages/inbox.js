import { api, once } from "../api/client.js";
import { declineBy } from "../api/endings.js";
import { fill, h } from "../parts/dom.js";
import { meetGames, scoreLine, standingTag } from "../parts/game-rows.js";
import { inTurn } from "../parts/in-turn.js";
import { complain, notify } from "../parts/notices.js";
import { pagedList } from "../parts/paged.js";
import { isOpen, onMine } from "../state/mine.js";
import { me } from "../state/session.js";
import { list, moment, t } from "../text/language.js";
import { rulesName } from "../text/rules.js";
import { dotted, marksOf, nameOf, playerName } from "../text/wording.js";
import { cupName } from "../tournament/parts.js";

/** @param {Api.InboxItem} item @param {Api.Game} game */
function inboxText({ kind, player }, game) {
  const what = kind === "declined" && player ? declineBy(game, player.id) : kind;
  const others = game.seats.map((seat) => seat.player).filter((id) => id !== me()?.id);
  const name = player ? playerName(player) : list(others.map(nameOf));
  return t(`inbox.${what}`, { name, rules: rulesName(game.rules) });
}

/** @param {string} id @param {AbortSignal} [signal] */
async function cancellationText(id, signal) {
  return t("inbox.tournament_cancelled", { name: cupName(await api(signal).tournament(id)) });
}

/** @param {Api.InboxItem} item */
const hrefOf = ({ game, tournament }) => (game ? `#/game/${game}` : `#/tournament/${tournament}`);

/** For an item that arrives on another page. @param {Api.InboxItem} item */
export async function announce(item) {
  const game = item.game ? await api().game(item.game) : undefined;
  if (game) await meetGames([game]);
  const text = game ? inboxText(item, game) : await cancellationText(item.tournament ?? "");
  notify(text, { href: hrefOf(item) });
}

/** @param {import("../navigation.js").Visit} visit */
export async function inboxPage({ signal }) {
  const holder = h("div");
  /** What was unread on arrival stays marked for the whole visit. */
  const fresh = new Set();
  /** @type {Map<string, Api.Game>} */
  const games = new Map();

  /** @param {Api.InboxItem[]} items */
  async function rows(items) {
    const unknown = [...new Set(items.flatMap(({ game }) => game ?? []))].filter(
      (id) => !games.has(id),
    );
    for (const game of await Promise.all(unknown.map((id) => api(signal).game(id))))
      if (!games.has(game.id)) games.set(game.id, game);
    await meetGames([...games.values()], signal);
    const unread = items.filter((item) => !item.read);
    for (const { id } of unread) fresh.add(id);
    if (unread[0])
      once.request("POST", "/v1/me/inbox/read", { up_to: unread[0].id }).catch(complain);
    return Promise.all(
      items.map(async (item) => {
        const game =
          games.get(item.game ?? "") ?? (item.game ? await api(signal).game(item.game) : undefined);
        const text = game
          ? inboxText(item, game)
          : await cancellationText(item.tournament ?? "", signal);
        return row(item, text, game, fresh.has(item.id));
      }),
    );
  }
  const show = inTurn(async () =>
    fill(holder, await pagedList("/v1/me/inbox?limit=20", rows, t("inbox.empty"), signal)),
  );

  onMine((change) => {
    if (change.type === "game") games.set(change.game.id, change.game);
    // After a lost connection, any game that was open may have moved on.
    else if (change.type === "snapshot") {
      for (const [id, { status }] of games) if (isOpen({ status })) games.delete(id);
    } else if (!change.inbox.unread) return;
    show().catch(complain);
  }, signal);
  await show();
  return h("div", { class: "stack medium" }, h("h1", {}, t("nav.inbox")), holder);
}

/** @param {Api.InboxItem} item @param {string} text
 * @param {Api.Game | undefined} game @param {boolean} isNew */
const row = (item, text, game, isNew) =>
  h(
    "li",
    {},
    h(
      "a",
      { class: "row", href: hrefOf(item), "data-key": item.id },
      h(
        "span",
        { class: "what" },
        h("strong", {}, text),
        h("small", {}, dotted(game && marksOf(game), moment(item.at))),
        item.kind === "finished" && game && scoreLine(game),
      ),
      isNew && h("span", { class: "tag urgent" }, t("inbox.new")),
      game && standingTag(game),
    ),
  );
