/** @typedef {Record<string, string | number | null | undefined>} Query */
export class Http {
    /**
     * @param {string} url @param {string | null} token
     * @param {(token: string, refusal: Refusal) => void} onSignedOut
     */
    constructor(url: string, token: string | null, onSignedOut: (token: string, refusal: Refusal) => void);
    /** How far the server's clock is ahead of this device's, in milliseconds. */
    clockLead: number;
    token: string | null;
    onSignedOut: (token: string, refusal: Refusal) => void;
    close(): void;
    /**
     * Runs a job with a signal of its own, which `close` gives.
     * @template T @param {(signal: AbortSignal) => Promise<T>} job
     */
    closable<T>(job: (signal: AbortSignal) => Promise<T>): Promise<T>;
    /**
     * One try.
     * @param {string} method @param {string} path
     * @param {{query?: Query, body?: unknown, key?: string, keepalive?: boolean}} [parts]
     * @returns {Promise<any>}
     */
    request(method: string, path: string, { query, body, key, keepalive }?: {
        query?: Query;
        body?: unknown;
        key?: string;
        keepalive?: boolean;
    }): Promise<any>;
    /**
     * Each event's data and id. It reconnects for as long as it takes.
     * @param {string} path @param {Query} query @param {AbortSignal} [signal] ends it
     * @returns {AsyncGenerator<[any, string], void>}
     */
    stream(path: string, query: Query, signal?: AbortSignal): AsyncGenerator<[any, string], void>;
    #private;
}
export type Query = Record<string, string | number | null | undefined>;
import { Refusal } from "./errors.js";
