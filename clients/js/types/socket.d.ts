/**
 * @typedef {"live" | "stalled" | "lost"} ConnectionState `stalled`: the gateway answers, but its
 * store or a service does not work
 * @typedef {import("./shapes.js").Schemas["ServerFrame"]} Frame
 * @typedef {{game: string} | {board: string} | {tournament: string} | {me: true} | {names: true}} Subject
 * @typedef {{subject: Subject, from: () => object, take: (news: Frame | Refusal) => void}} Watch
 */
export class Socket {
    /**
     * @param {string} url @param {import("./http.js").Http} http
     * @param {(state: ConnectionState) => void} onState @param {boolean} [spectator]
     */
    constructor(url: string, http: import("./http.js").Http, onState: (state: ConnectionState) => void, spectator?: boolean);
    /** The server keeps one watch of a subject for each socket. @param {Subject} subject */
    isWatching(subject: Subject): boolean;
    /**
     * Every push on the socket, for the caller to pick from.
     * @param {Subject} subject @param {() => object} from asked again at each reconnection
     * @param {AbortSignal} [signal] @returns {AsyncGenerator<Frame, void>}
     */
    watch(subject: Subject, from: () => object, signal?: AbortSignal): AsyncGenerator<Frame, void>;
    /** For a new token. */
    restart(): void;
    close(): void;
    #private;
}
/**
 * `stalled`: the gateway answers, but its
 * store or a service does not work
 */
export type ConnectionState = "live" | "stalled" | "lost";
export type Frame = import("./shapes.js").Schemas["ServerFrame"];
export type Subject = {
    game: string;
} | {
    board: string;
} | {
    tournament: string;
} | {
    me: true;
} | {
    names: true;
};
export type Watch = {
    subject: Subject;
    from: () => object;
    take: (news: Frame | Refusal) => void;
};
import { Refusal } from "./errors.js";
