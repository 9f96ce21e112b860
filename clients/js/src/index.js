/** A client for Fivefold. docs/clients/javascript-client.md is its manual. */

export { Client } from "./client.js";
export { ConnectionError, Refusal, UncheckedGame, UnfairGame } from "./errors.js";
export * from "./shapes.js";
