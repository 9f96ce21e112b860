/**
 * Every fault in a finished game's commitments, throws, turns and digest.
 * @param {string} game @param {Event[]} events
 */
export function checkGame(game: string, events: Event[]): Fault[];
export type Event = import("./shapes.js").Event;
export type Fault = {
    check: "seed" | "dice" | "turn" | "digest" | "receipt";
    version: number;
};
