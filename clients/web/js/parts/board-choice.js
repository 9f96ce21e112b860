/** Which board a page shows, and the fields that change that. The site and the wall share them. */

import { CARDS, periodsOf, RATINGS } from "../api/boards.js";
import { api, read } from "../api/client.js";
import { t } from "../text/language.js";
import { namedTitle, periodName } from "../text/wording.js";
import { kindNamed } from "../typed.js";
import { dropdown } from "./form.js";

/**
 * @param {string | null} typed a kind of board @param {string} asked a period
 * @param {string[]} sets the rule sets whose past months are offered @param {AbortSignal} signal
 */
export async function boardChoice(typed, asked, sets, signal) {
  /** @type {[Api.NamedBoardInfo[], Api.Periods[]]} */
  const [all, known] = await Promise.all([
    api(signal).namedBoards(),
    Promise.all(sets.map((id) => read(`/v1/rankings/${id}`, signal))),
  ]);
  const titles = new Map([
    [CARDS, t("boards.cards")],
    [RATINGS, t("boards.ratings")],
    ...all.map((one) => /** @type {const} */ ([one.name, namedTitle(one)])),
  ]);
  const kind = kindNamed(typed, [...titles.keys()]);
  const named = all.find(({ name }) => name === kind);
  const month = known[0]?.current ?? "";
  const past = known.flatMap(({ items }) => items).filter((each) => each !== month);
  const months = [...new Set(["current", "all-time", ...past, ...(/^\d+-\d+$/.exec(asked) ?? [])])];
  const periods = named ? periodsOf(named, asked) : months.sort().reverse();
  const period = periods.includes(asked) ? asked : (periods[0] ?? "");
  return {
    kind,
    period,
    month,
    timeZone: known[0]?.time_zone ?? "UTC",
    title: titles.get(kind) ?? "",
    hasRules: !named,
    /** @param {(kind: string) => void} onChoice */
    kindField: (onChoice) => dropdown("board", t("board.kind"), [...titles], kind, onChoice),
    /** @param {(period: string) => void} onChoice */
    periodField: (onChoice) =>
      kind !== RATINGS &&
      dropdown(
        "period",
        t("board.period"),
        periods.map((id) => [id, periodName(id)]),
        period,
        onChoice,
      ),
  };
}
