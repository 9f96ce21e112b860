/** The Report button, and the form that it opens. */

import { Fault, once, refusedWith } from "../api/client.js";
import { bePlayer } from "../api/start.js";
import { playerWith } from "../state/players.js";
import { me } from "../state/session.js";
import { t } from "../text/language.js";
import { nameOf, playerName } from "../text/wording.js";
import { h } from "./dom.js";
import { choices, form } from "./form.js";
import { notify } from "./notices.js";
import { asPlayer } from "./ways-in.js";

const MAX_TEXT = 1000;
const KINDS = /** @type {const} */ (["cheating", "name", "other"]);

/** Null for your own profile and a bot's. @param {Api.Player} player */
export const reportPlayerButton = (player) =>
  canReport(player) ? button(() => [{ value: player.id, label: playerName(player) }]) : null;

/** Null if only you and bots played. @param {Api.Game} game */
export function reportGameButton(game) {
  const others = game.seats.map(({ player }) => player).filter((id) => canReport(playerWith(id)));
  const suspects = () => others.map((id) => ({ value: id, label: nameOf(id) }));
  return others.length ? button(suspects, game.id) : null;
}

/** @param {Api.Player} player */
const canReport = ({ id, bot }) => !bot && id !== me()?.id;

/** @typedef {{value: string, label: string}} Suspect */

/** @param {() => Suspect[]} suspects @param {string} [game] */
function button(suspects, game) {
  /** It is kept until it is sent, so that a slip onto Escape loses no words.
   * @type {HTMLDialogElement | undefined} */
  let dialog;
  async function open() {
    dialog ??= reportDialog(suspects(), game, () => {
      dialog = undefined;
    });
    document.body.append(dialog);
    dialog.showModal();
  }
  const look = game ? "button quiet" : "button";
  const onclick = asPlayer("report", open);
  return h("button", { class: look, "data-key": "report", onclick }, t("report.button"));
}

/** @param {Suspect[]} suspects @param {string | undefined} game @param {() => void} onSent */
function reportDialog(suspects, game, onSent) {
  const only = suspects.length === 1 ? suspects[0] : undefined;
  let [player, kind] = [only?.value ?? "", ""];
  const text = h("textarea", {
    id: "report-text",
    rows: 3,
    dir: "auto",
    "aria-describedby": "report-help",
  });

  async function submit() {
    const chosen = KINDS.find((one) => one === kind);
    // A `maxlength` would cut pasted words off in silence.
    const count = [...text.value].length;
    if (!player) throw new Fault(t("report.choose_player"));
    if (!chosen) throw new Fault(t("report.choose_kind"));
    if (count > MAX_TEXT) throw new Fault(t("report.too_long", { count, most: MAX_TEXT }));
    await bePlayer();
    // Another tab may have signed in as that player.
    if (player === me()?.id) throw new Fault(t("report.yourself"));
    await once.report(player, chosen, { game, text: text.value }).catch((error) => {
      const isFull = refusedWith(error, "invalid_request") && error.detail.startsWith("`text`");
      throw isFull ? new Fault(t("report.full", { most: MAX_TEXT })) : error;
    });
    dialog.close();
    onSent();
    notify(t("report.sent"));
  }

  const kinds = KINDS.map((value) => ({ value, label: t(`report.kind.${value}`) }));
  const question = form(t("report.send"), submit, [
    !only &&
      choices("player", t("report.who"), suspects, player, (value) => {
        player = value;
      }),
    choices("kind", t("report.kind"), kinds, kind, (value) => {
      kind = value;
    }),
    h(
      "div",
      { class: "field" },
      h("label", { for: text.id }, t("report.text")),
      text,
      h("p", { id: "report-help", class: "help" }, t("report.text_help", { most: MAX_TEXT })),
    ),
  ]);
  question.append(
    h("button", { type: "button", class: "button", onclick: () => dialog.close() }, t("cancel")),
  );
  const title = only ? t("report.title_of", { name: only.label }) : t("report.title");
  const dialog = h(
    "dialog",
    { "aria-labelledby": "question", onclose: () => dialog.open || dialog.remove() },
    h("h2", { id: "question" }, title),
    h("p", {}, t("report.private")),
    question,
  );
  // It outlasts a page that is only drawn again, as for a new name.
  addEventListener("hashchange", () => dialog.close(), { once: true });
  return dialog;
}
