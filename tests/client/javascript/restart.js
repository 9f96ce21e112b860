// Usage: URL. It prints a line in mid-game, and goes on when it reads one.
import { once } from "node:events";
import { Client } from "fivefold";
import { play } from "./play.js";

const played = await play(Client, process.argv[2], () => {
  console.log("in mid-game");
  return once(process.stdin, "data");
});
console.log(JSON.stringify(played));
process.stdin.destroy();
