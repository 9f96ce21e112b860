export { Client } from "./client.js";
export * from "./shapes.js";
export { ConnectionError, Refusal, UnfairGame } from "./errors.js";
