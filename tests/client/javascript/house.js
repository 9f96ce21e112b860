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

globalThis.fetch = realFetch;
const shipped = await client.start("general");
for (let thrown = 0; thrown < 3; thrown++) await client.roll(shipped.id);
await client.forfeit(shipped.id);
const general = (await client.rules()).find(({ id }) => id === "general");
globalThis.fetch = async (url, options) =>
  url.pathname === "/v1/rules/general"
    ? Response.json({ ...general, throws: 1 })
    : realFetch(url, options);
// The server's word on a shipped set's throws counts for nothing.
await new Client(client.url).check(shipped.id);
