/** Any game, move by move, and the check of its dice. */

import { noteInAddress } from "../navigation.js";
import { diceRow } from "../parts/dice.js";
import { fill, h } from "../parts/dom.js";
import { history } from "../table/evolve.js";
import { loadGame } from "../table/live-game.js";
import { scorecard } from "../table/scorecard.js";
import { verdict } from "../table/verdict.js";
import { moment, t } from "../text/language.js";
import { rulesName } from "../text/rules.js";
import { dotted, marksOf, narrate } from "../text/wording.js";

const STEP_MS = 900;

/** @param {import("../navigation.js").Visit} visit */
export async function replayPage({ id, query, signal }) {
  const { game, events, rules } = await loadGame(id, signal);
  const states = history(events, rules);
  const caption = h("p", { class: "caption" });
  const counter = h("p", { class: "prompt" });
  const dice = h("div", { class: "shown-dice" });
  const card = h("div", { class: "panel card" });
  const slider = h("input", {
    type: "range",
    min: 1,
    max: events.length,
    "aria-label": t("replay.move"),
  });
  const play = h("button", { class: "button gold", onclick: () => (playing ? pause() : resume()) });
  let playing = 0;
  let isDragged = false;

  /** @param {number} wanted */
  function show(wanted) {
    const version = Math.min(Math.max(wanted, 1), events.length);
    const [event, state] = [events[version - 1], states[version - 1]];
    if (!event || !state) return;
    // A scored box is shown with the dice that earned it.
    const turn = (event.type === "BoxScored" ? states[version - 2] : state)?.turn;
    slider.value = String(version);
    caption.textContent = narrate(event, events, game);
    counter.textContent = t("replay.position", { version, last: events.length });
    slider.setAttribute("aria-valuetext", `${counter.textContent}. ${caption.textContent}`);
    fill(dice, diceRow(turn?.dice ?? [], turn?.held));
    fill(card, scorecard(state, rules, { latest: event }));
    if (version === events.length) pause();
    if (!isDragged) noteInAddress({ at: String(version) });
  }
  function pause() {
    clearInterval(playing);
    playing = 0;
    play.textContent = t("replay.play");
  }
  function resume() {
    if (slider.valueAsNumber === events.length) show(1);
    playing = setInterval(() => show(slider.valueAsNumber + 1), STEP_MS);
    play.textContent = t("replay.pause");
  }
  /** @param {number} by */
  const step = (by) => () => {
    pause();
    show(slider.valueAsNumber + by);
  };

  slider.addEventListener("input", step(0));
  // The address takes only so many changes a second.
  slider.addEventListener("pointerdown", () => {
    isDragged = true;
  });
  slider.addEventListener("change", () => {
    isDragged = false;
    step(0)();
  });
  signal.addEventListener("abort", pause);
  pause();
  show(Math.trunc(Number(query.get("at"))) || 1);
  return h(
    "div",
    { class: "table-page replay" },
    h(
      "div",
      { class: "heading" },
      h("h1", {}, t("replay.title")),
      h("p", {}, dotted(rulesName(game.rules), marksOf(game), moment(game.created_at))),
    ),
    h(
      "section",
      { class: "felt tray" },
      h("div", { class: "status", role: "status" }, caption, counter),
      dice,
      slider,
      h(
        "div",
        { class: "actions" },
        h("button", { class: "button", "data-repeats": true, onclick: step(-1) }, t("replay.back")),
        play,
        h(
          "button",
          { class: "button", "data-repeats": true, onclick: step(1) },
          t("replay.forward"),
        ),
      ),
    ),
    card,
    h(
      "div",
      { class: "aside" },
      verdict(id, events, rules),
      h(
        "div",
        { class: "actions" },
        h("a", { class: "button quiet", href: `#/game/${id}` }, t("replay.to_table")),
        game.status === "finished" &&
          h("a", { class: "button quiet", href: `#/review/${id}` }, t("review.title")),
      ),
    ),
  );
}
