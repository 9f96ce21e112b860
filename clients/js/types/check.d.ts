/**
 * Every fault in a finished game's commitments, throws, turns and digest.
 * @param {string} game @param {Event[]} events @param {Rules} rules its description
 */
export function checkGame(game: string, events: Event[], rules: Rules): Fault[];
/** @typedef {import("./shapes.js").Event} Event */
/** @typedef {import("./shapes.js").Rules} Rules */
/** @typedef {{check: "seed" | "dice" | "turn" | "digest" | "receipt", version: number}} Fault */
export const ENDINGS: string[];
export function isKnown({ type }: {
    type: string;
}): boolean;
export function isDeparture(event: Event): event is {
    game: string;
    version: number;
    at: string;
    player: string;
    claimed_by: string | null;
    type: "PlayerForfeited";
} | {
    game: string;
    version: number;
    at: string;
    player: string;
    type: "TurnTimedOut";
} | {
    game: string;
    version: number;
    at: string;
    player: string;
    type: "PlayerRemoved";
};
export type Event = import("./shapes.js").Event;
export type Rules = import("./shapes.js").Rules;
export type Fault = {
    check: "seed" | "dice" | "turn" | "digest" | "receipt";
    version: number;
};
