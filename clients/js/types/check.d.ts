/**
 * Every fault in a finished game's commitments, throws, turns and digest.
 * @param {string} game @param {Event[]} events
 */
export function checkGame(game: string, events: Event[]): Fault[];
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
export type Fault = {
    check: "seed" | "dice" | "turn" | "digest" | "receipt";
    version: number;
};
