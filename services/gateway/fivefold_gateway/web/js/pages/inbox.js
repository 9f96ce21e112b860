import { knownEnding, meetDeclines } from "../api/endings.js";
import { request } from "../api/http.js";
import { onMine } from "../api/mine.js";
import { fill, h } from "../parts/dom.js";
import { complain } from "../parts/notices.js";
import { pagedList } from "../parts/paged.js";
import { moment, t } from "../text/language.js";
import { playerName, rulesName } from "../text/wording.js";

/** @param {Api.InboxItem} item */
export function inboxText({ kind, game, player, rules }) {
  const what = (kind === "declined" && knownEnding(game)) || kind;
  return t(`inbox.${what}`, { name: player ? playerName(player) : "", rules: rulesName(rules) });
}

/** @param {import("../navigation.js").Visit} visit */
export async function inboxPage({ signal }) {
  const holder = h("div");
  /** What was unread on arrival stays marked for the whole visit. */
  const fresh = new Set();

  /** @param {Api.InboxItem[]} items */
  async function rows(items) {
    await meetDeclines(items, signal);
    const unread = items.filter((item) => !item.read);
    for (const { id } of unread) fresh.add(id);
    if (unread[0])
      request("POST", "/v1/me/inbox/read", { body: { up_to: unread[0].id } }).catch(complain);
    return items.map((item) =>
      h(
        "li",
        {},
        h(
          "a",
          { class: "row", href: `#/game/${item.game}`, "data-key": item.id },
          h(
            "span",
            { class: "what" },
            h("strong", {}, inboxText(item)),
            h("small", {}, moment(item.at)),
          ),
          fresh.has(item.id) && h("span", { class: "tag urgent" }, t("inbox.new")),
        ),
      ),
    );
  }
  const show = async () =>
    fill(holder, await pagedList("/v1/me/inbox?limit=20", rows, t("inbox.empty"), signal));

  onMine(
    (change) => change.type !== "game" && change.inbox.unread > 0 && show().catch(complain),
    signal,
  );
  await show();
  return h("div", { class: "stack medium" }, h("h1", {}, t("nav.inbox")), holder);
}
