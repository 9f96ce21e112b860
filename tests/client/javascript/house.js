// Plays the set `patient`, of five throws and one box, on the server given.
import assert from "node:assert/strict";
import { Client, UnfairGame } from "fivefold";

const client = new Client(process.argv[2]);
await client.joinAsGuest();
const rules = (await client.rules()).find(({ id }) => id === "patient");
const { id } = await client.start(rules.id);
for (let thrown = 0; thrown < 5; thrown++) await client.roll(id);
assert.equal((await client.score(id, "chance")).status, "finished");

const realFetch = fetch;
for (const change of [{ throws: 4 }, { boxes: ["pair"] }]) {
  globalThis.fetch = async (url, options) =>
    url.pathname === "/v1/rules/patient"
      ? Response.json({ ...rules, ...change })
      : realFetch(url, options);
  await assert.rejects(new Client(client.url).check(id), UnfairGame);
}
