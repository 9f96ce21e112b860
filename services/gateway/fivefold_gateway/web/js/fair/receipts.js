/** This browser's own record of a game, to hold the server's history against. */

import { randomHex } from "../api/http.js";
import { recall, remember } from "../storage.js";

const GAMES_KEPT = 100;

/**
 * @typedef {{entropy: string, hold: number[], expected_version: number}} RollBody
 * @typedef {{key: string, body: RollBody}} Roll
 * @typedef {object} Receipt
 * @property {string[]} commitments every one that was seen while the game ran
 * @property {{version: number, entropy: string, hold: number[], dice: number[]}[]} throws
 * @property {Roll} [unanswered] a roll that was sent and may or may not have happened
 * @property {string} [entropy] sent with a roll that was refused
 */

/** @param {string} game */
export const receiptFor = (game) => /** @type {Receipt | null} */ (recall(`receipt.${game}`));

/** @param {string} game @param {string} commitment */
export function keepCommitment(game, commitment) {
  if (receiptFor(game)?.commitments.includes(commitment)) return;
  amend(game, (receipt) => receipt.commitments.push(commitment));
}

/**
 * Written down before it is sent, so that a reload sends the very same roll.
 * @param {Api.Game} game @param {number[]} hold @returns {Roll}
 */
export function prepareRoll(game, hold) {
  // New entropy after a refusal would let a server refuse until it liked the dice.
  const entropy = receiptFor(game.id)?.entropy ?? randomHex();
  const roll = { key: randomHex(), body: { entropy, hold, expected_version: game.version } };
  amend(game.id, (receipt) => Object.assign(receipt, { unanswered: roll, entropy }));
  return roll;
}

/** @param {string} game @param {Roll} roll @param {Api.Game | null} reply null if refused */
export function settleRoll(game, { body: { entropy, hold } }, reply) {
  amend(game, (receipt) => {
    delete receipt.unanswered;
    if (!reply) return;
    delete receipt.entropy;
    if (receipt.throws.some((earlier) => earlier.entropy === entropy)) return;
    receipt.throws.push({ version: reply.version, entropy, hold, dice: reply.turn?.dice ?? [] });
  });
}

/**
 * Where the history so far differs from what this browser sent and saw.
 * @param {Receipt} receipt @param {Api.Event[]} events
 * @returns {import("./check.js").Fault[]}
 */
export function checkReceipt(receipt, events) {
  const ended = events.at(-1)?.type === "GameFinished";
  const committed = events.flatMap((event) => ("commitment" in event ? [event.commitment] : []));
  // Until the end, a missing commitment may belong to a reseeding that is still on its way.
  const swapped = ended && receipt.commitments.some((kept) => !committed.includes(kept));
  const altered = receipt.throws.filter(({ version, entropy, hold, dice }) => {
    const event = events[version - 1];
    if (!event) return ended;
    if (event.type !== "DiceRolled" || event.entropy !== entropy) return true;
    return String(event.dice) !== String(dice) || String(heldFor(event, events)) !== String(hold);
  });
  const versions = [...(swapped ? [1] : []), ...altered.map(({ version }) => version)];
  return versions.map((version) => ({ check: "receipt", version }));
}

/** @param {Api.Event & {player: string}} roll @param {Api.Event[]} events */
function heldFor(roll, events) {
  const last = events
    .slice(0, roll.version - 1)
    .findLast(({ type }) => type === "DiceHeld" || type === "BoxScored");
  return last?.type === "DiceHeld" && last.player === roll.player ? last.positions : [];
}

/** @param {string} game @param {(receipt: Receipt) => unknown} change */
function amend(game, change) {
  const receipt = receiptFor(game) ?? { commitments: [], throws: [] };
  change(receipt);
  remember(`receipt.${game}`, receipt);
  const others = /** @type {string[]} */ (recall("receipts") ?? []).filter((id) => id !== game);
  for (const oldest of others.splice(GAMES_KEPT - 1)) remember(`receipt.${oldest}`, null);
  remember("receipts", [game, ...others]);
}
