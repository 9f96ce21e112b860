/** This browser's receipts, stored so that a reload or another tab has them too. */

import { randomHex } from "../../client/client.js";
import { noteRoll } from "../../client/receipt.js";
import { recall, remember } from "../storage.js";

const GAMES_KEPT = 100;

/**
 * @typedef {{entropy: string, hold: number[], expected_version: number}} RollBody
 * @typedef {{key: string, body: RollBody}} Roll
 * @typedef {import("../../client/receipt.js").Receipt & Pending} Receipt
 * @typedef {object} Pending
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
    noteRoll(receipt, reply, entropy, hold);
  });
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
