/** In milliseconds. @param {unknown} error @param {number} failures */
export function pauseAfter(error: unknown, failures: number): number;
/**
 * @typedef {object} Persistence
 * @property {number} [patience] seconds for which a call is tried again
 * @property {AbortSignal} [signal] ends the wait for a call, and a subscription
 * @property {(error: unknown) => void} [onRetry] hears of each try that failed; throw to stop
 */
/**
 * @template T
 * @param {() => Promise<T>} attempt @param {Persistence} persistence @param {AbortSignal} closed
 */
export function persist<T>(attempt: () => Promise<T>, { patience, signal, onRetry }: Persistence, closed: AbortSignal): Promise<T>;
export function isPassing(error: unknown): boolean;
export function sleep(ms: number, signal: AbortSignal): Promise<any>;
export type Persistence = {
    /**
     * seconds for which a call is tried again
     */
    patience?: number | undefined;
    /**
     * ends the wait for a call, and a subscription
     */
    signal?: AbortSignal | undefined;
    /**
     * hears of each try that failed; throw to stop
     */
    onRetry?: ((error: unknown) => void) | undefined;
};
