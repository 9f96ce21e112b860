/** A request that was not carried out, or (`outcome_unknown`) may not have been. */
export class Refusal extends Error {
    /** @param {string} code @param {string} detail @param {number | null} [retryAfter] seconds
     * @param {import("./shapes.js").Problem["ban"]} [ban] if the reason is one */
    constructor(code: string, detail: string, retryAfter?: number | null, ban?: import("./shapes.js").Problem["ban"]);
    code: string;
    detail: string;
    retryAfter: number | null;
    ban: {
        reason: string;
        until: string | null;
    } | null;
}
/** The server could not be reached, or did not answer. A command may have been applied. */
export class ConnectionError extends Error {
}
/** Something else answers at the URL, and Fivefold never has. It is not tried again. */
export class WrongServer extends ConnectionError {
}
/** A finished game failed its check. `findings` say where. */
export class UnfairGame extends Error {
    /** @param {string} game @param {import("./check.js").Fault[]} findings */
    constructor(game: string, findings: import("./check.js").Fault[]);
    game: string;
    findings: import("./check.js").Fault[];
}
/** A game has an event that this client does not know, so it cannot tell whether it was fair. */
export class UncheckedGame extends Error {
    /** @param {string} game @param {number} version */
    constructor(game: string, version: number);
    game: string;
    version: number;
}
