export { Client } from "./client.js";
export * from "./shapes.js";
export { ConnectionError, Refusal, UncheckedGame, UnfairGame } from "./errors.js";
