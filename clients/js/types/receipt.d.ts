/** @import { Event, Game } from "./shapes.js" */
/**
 * @typedef {{version: number, entropy: string, hold: number[], dice: number[], commitment?: string}} Throw
 * @typedef {object} Receipt plain data, so that a page can store it
 * @property {string[]} commitments every one that was seen
 * @property {Throw[]} throws
 */
/** @param {Receipt} receipt @param {Game} reply @param {string} entropy @param {number[]} [hold] */
export function noteRoll(receipt: Receipt, { version, commitment, turn }: Game, entropy: string, hold?: number[]): void;
/**
 * Where the history so far differs from the receipt. After an unknown event, nobody can tell.
 * @param {Receipt} receipt @param {Event[]} events
 * @returns {import("./check.js").Fault[]}
 */
export function checkReceipt(receipt: Receipt, events: Event[]): import("./check.js").Fault[];
export type Throw = {
    version: number;
    entropy: string;
    hold: number[];
    dice: number[];
    commitment?: string;
};
/**
 * plain data, so that a page can store it
 */
export type Receipt = {
    /**
     * every one that was seen
     */
    commitments: string[];
    throws: Throw[];
};
import type { Game } from "./shapes.js";
import type { Event } from "./shapes.js";
