/** What a player sent and saw of a game while it ran, to hold the server's history against. */

import { isKnown } from "./check.js";

/** @import { Event, Game } from "./shapes.js" */
/**
 * @typedef {{version: number, entropy: string, hold: number[], dice: number[], commitment?: string}} Throw
 * @typedef {object} Receipt plain data, so that a page can store it
 * @property {string[]} commitments every one that was seen
 * @property {Throw[]} throws
 */

/** @param {Receipt} receipt @param {Game} reply @param {string} entropy @param {number[]} [hold] */
export function noteRoll(receipt, { version, commitment, turn }, entropy, hold) {
  if (receipt.throws.some((one) => one.version === version && one.entropy === entropy)) return;
  const dice = turn?.dice ?? [];
  receipt.throws.push({ version, entropy, hold: hold ?? turn?.held ?? [], dice, commitment });
}

/**
 * Where the history so far differs from the receipt. After an unknown event, nobody can tell.
 * @param {Receipt} receipt @param {Event[]} events
 * @returns {import("./check.js").Fault[]}
 */
export function checkReceipt(receipt, events) {
  if (!events.every(isKnown)) return [];
  const ended = events.at(-1)?.type === "GameFinished";
  const committed = commitmentsIn(events);
  // Until the end, a missing commitment may belong to a reseeding that is still on its way.
  const swapped = ended && receipt.commitments.some((kept) => !committed.includes(kept));
  const altered = receipt.throws.filter(({ version, entropy, hold, dice, commitment }) => {
    const [event, before] = [events[version - 1], events.slice(0, version - 1)];
    if (!event) return ended;
    if (event.type !== "DiceRolled" || event.entropy !== entropy) return true;
    if (commitment && commitment !== commitmentsIn(before).at(-1)) return true;
    const held = heldBy(event.player, before);
    return String(event.dice) !== String(dice) || String(held) !== String([...hold].sort());
  });
  const versions = [...(swapped ? [1] : []), ...altered.map(({ version }) => version)];
  return versions.map((version) => ({ check: "receipt", version }));
}

/** @param {Event[]} events */
const commitmentsIn = (events) =>
  events.flatMap((event) => ("commitment" in event ? [event.commitment] : []));

/** @param {string} player @param {Event[]} events */
function heldBy(player, events) {
  const last = events.findLast(({ type }) => type === "DiceHeld" || type === "BoxScored");
  return last?.type === "DiceHeld" && last.player === player ? last.positions : [];
}
