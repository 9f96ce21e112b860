// Run by `node --test`, with the server's address in SITE.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, ConnectionError, Refusal, UncheckedGame, UnfairGame } from "fivefold";

const realFetch = fetch;

async function joined(context) {
  const client = new Client(` ${process.env.SITE.toUpperCase()}/ `, { patience: 20 });
  context.after(() => client.close());
  return [client, (await client.joinAsGuest()).id];
}

/** Changes the text of replies on their way to the client. */
function tamper(context, ending, change) {
  context.mock.restoreAll();
  context.mock.method(globalThis, "fetch", async (url, options) => {
    const response = await realFetch(url, options);
    return url.pathname.endsWith(ending) ? new Response(change(await response.text())) : response;
  });
}

async function all(items) {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

test("a lost reply throws once", async (context) => {
  const [client] = await joined(context);
  const { id } = await client.start("general");
  const { mock } = context.mock.method(globalThis, "fetch");
  mock.mockImplementationOnce(async (...request) => {
    await realFetch(...request);
    throw new TypeError("lost");
  });
  assert.equal((await client.roll(id)).turn.throws, 1);
  assert.equal(mock.callCount(), 2);
});

/** Answers the next requests in place of the server, as a proxy would. */
function intercept(context, ...replies) {
  context.mock.restoreAll();
  return context.mock.method(globalThis, "fetch", async (...request) => {
    const [status, body, headers] = replies.shift() ?? [];
    return status ? new Response(body, { status, headers }) : realFetch(...request);
  }).mock;
}

test("a proxy's replies are tried again, and end no subscription", async (context) => {
  const [client, player] = await joined(context);
  const { id } = await client.forfeit((await client.start("general")).id);
  const events = await client.events(id);
  for (const reply of [
    [429, "Slow down"],
    [429, '{"code":"TooManyRequests"}'],
    [404, '{"code":"not_found","message":"No route"}'],
    [403, "Denied"],
    [200, "<h1>Sign in to the Wi-Fi</h1>", { "Content-Type": "text/html" }],
  ]) {
    intercept(context, reply);
    assert.equal((await client.me()).id, player);
    intercept(context, reply);
    assert.deepEqual(await all(client.watchGame(id)), events);
  }
  const hasty = client.with({ patience: 0 });
  const inAMinute = new Date(Date.now() + 60_000).toUTCString();
  intercept(context, [429, "", { "Retry-After": "7" }], [429, "", { "Retry-After": inAMinute }]);
  await assert.rejects(hasty.me(), { code: "rate_limited", retryAfter: 7 });
  await assert.rejects(hasty.me(), ({ retryAfter }) => retryAfter > 7 && retryAfter <= 60);
});

test("a URL at which Fivefold has never answered fails at once", async (context) => {
  const client = new Client(process.env.SITE);
  const mock = intercept(context, [404, "Not here"], [404, "Not here"]);
  const wrong = { name: "ConnectionError", message: /answered 404.*Check the URL/ };
  await assert.rejects(client.bots(), wrong);
  await assert.rejects(client.watchBoard("general").next(), wrong);
  assert.equal(mock.callCount(), 2);
});

test("a URL with no scheme is HTTPS, except on this device", () => {
  for (const host of ["dice.example", "10.0.0.7:8000/dice", "localhost.example", "127.0.0.1.example"])
    assert.equal(new Client(host).url, `https://${host}`);
  for (const host of ["localhost", "127.0.0.1:8000/dice", "[::1]:8000"])
    assert.equal(new Client(host).url, `http://${host}`);
});

test("a subscription throws where fetch has no streaming body", async (context) => {
  const watch = () => new Client(process.env.SITE).watchBoard("general").next();
  const fault = { name: "TypeError", message: /no streaming body/ };
  intercept(context, [200, null]);
  await assert.rejects(watch(), fault);

  // Like React Native's, this one answers only when a reply has ended.
  context.mock.method(globalThis, "fetch", async (...request) => {
    const response = await realFetch(...request);
    const [{ ok, status, headers }, text] = [response, await response.text()];
    return { ok, status, headers, text: async () => text };
  });
  const body = Object.getOwnPropertyDescriptor(Response.prototype, "body");
  context.after(() => Object.defineProperty(Response.prototype, "body", body));
  delete Response.prototype.body;
  await assert.rejects(watch(), fault);
});

test("a refusal has its code, and a closed client fails at once", async (context) => {
  const [client] = await joined(context);
  const { id } = await client.start("general");
  await assert.rejects(client.score(id, "chance"), { name: Refusal.name, code: "roll_first" });
  await assert.rejects(client.roll(id, { expectedVersion: 7 }), { code: "version_conflict" });
  await assert.rejects(client.check(id), { code: "not_finished" });
  for (const slip of [
    () => client.roll(id, [0, 3]),
    () => client.roll(id, { expected_version: 7 }),
    () => client.roll({ id }),
    () => client.start("general", { practise: true }),
    () => client.invite("general", { turn_seconds: 60 }),
  ])
    await assert.rejects(async () => slip(), TypeError);
  assert.equal((await client.game(id)).version, 1);
  assert.throws(() => new Client("ftp://example"), TypeError);
  const watching = all(client.watchGame(id));
  client.close();
  await watching;
  await assert.rejects(client.me(), ConnectionError);
});

for (const [check, ending, change] of [
  ["dice", "/events", (text) => text.replace(/"dice":\[(\d)/, (_, die) => `"dice":[${(die % 6) + 1}`)],
  ["seed", "/events", (text) => text.replace(/"seed":"\w+"/, `"seed":"${"0".repeat(64)}"`)],
  ["receipt", "/roll", (text) => text.replace(/"dice":\[\d/, '"dice":[9')],
]) {
  test(`a changed ${check} is found`, async (context) => {
    const [client] = await joined(context);
    const { id } = await client.start("general");
    tamper(context, ending, change);
    await client.roll(id);
    const error = await client.forfeit(id).catch((thrown) => thrown);
    assert.ok(error instanceof UnfairGame);
    assert.ok(error.findings.some((finding) => finding.check === check));
  });
}

test("an unknown event makes the check say that it cannot tell", async (context) => {
  const [client] = await joined(context);
  const { id } = await client.roll((await client.start("general")).id);
  tamper(context, "/events", (text) => text.replace("PlayerForfeited", "PlayerVanished"));
  const warn = context.mock.method(console, "warn", () => {});
  assert.equal((await client.forfeit(id)).status, "finished");
  assert.match(warn.mock.calls[0].arguments[0], /Cannot tell/);
  await assert.rejects(client.check(id), UncheckedGame);
});

for (const [what, forge] of [
  ["a fourth throw", (roll) => [roll, roll, roll, roll]],
  ["a throw out of turn", (roll) => [{ ...roll, player: "another" }]],
  ["a box with no throw", (roll) => [{ ...roll, type: "BoxScored", box: "chance" }]],
]) {
  test(`${what} is found`, async (context) => {
    const [client] = await joined(context);
    const { id } = await client.roll((await client.start("general")).id);
    tamper(context, "/events", (text) => {
      const [first, roll, ...rest] = JSON.parse(text).items;
      return JSON.stringify({ items: [first, ...forge(roll), ...rest] });
    });
    const { findings } = await client.forfeit(id).catch((thrown) => thrown);
    assert.ok(findings.some(({ check }) => check === "turn"));
  });
}

test("a watch drops what was on its way to an earlier one", async (context) => {
  const [client] = await joined(context);
  const { id } = await client.forfeit((await client.start("general")).id);
  const events = await client.events(id);
  tamper(context, "/stream", (text) => `data: ${JSON.stringify(events[1])}\n\n${text}`);
  assert.deepEqual(await all(client.watchGame(id)), events);
});

test("events of an unknown type are skipped", async (context) => {
  const [client] = await joined(context);
  const { id } = await client.forfeit((await client.start("general")).id);
  const known = await client.events(id);
  tamper(context, "/stream", (text) => `data: {"type":"Novel"}\n\n${text}`);
  assert.deepEqual(await all(client.watchGame(id)), known);
  tamper(context, "/events", (text) => text.replace("[", '[{"type":"Novel"},'));
  assert.deepEqual(await client.events(id), known);
});

test("challenges, lists and subscriptions", async (context) => {
  const [[ann], [bob, bobId]] = [await joined(context), await joined(context)];
  const stop = new AbortController();
  const changes = bob.watchMe(stop);
  assert.equal((await changes.next()).value.type, "snapshot");
  const { next } = await ann.request("get", "v1/results?cursor=latest");
  const { id } = await ann.challenge("yahtzee", [bobId], { turnSeconds: 60, expiresIn: 600 });
  while ((await changes.next()).value.game?.id !== id);
  stop.abort();
  await all(changes);
  while (!(await all(bob.myGames())).some((game) => game.turn_seconds === 60));
  await bob.accept(id);
  await ann.roll(id);
  assert.deepEqual((await ann.hold(id, [1])).turn.held, [1]);
  const changed = (await ann.changes("latest")).next;
  await bob.forfeit(id);
  assert.equal((await ann.game(id, { at: 1 })).status, "challenged");
  for await (const [result] of ann.watchResults(next)) if (result.game === id) break;
  for await (const [change] of ann.watchChanges(changed)) if (change.game?.id === id) break;
  assert.equal((await ann.watchBoard("yahtzee").next()).value.rules, "yahtzee");

  const link = await ann.invite("general", { expiresIn: 60 });
  assert.deepEqual(await all(ann.myInvitations()), [link]);
  await ann.withdrawInvitation(link.id);
  await assert.rejects(bob.invitation(link.id), { code: "not_found" });
  const reported = (await ann.me()).id;
  const report = await bob.report(reported, "name", { text: "It is rude." });
  assert.match(report, /^\w+$/);
  assert.equal(await bob.report(reported, "name"), report);
  await assert.rejects(ann.report(reported, "other"), { code: "invalid_request" });
  await bob.signOut();
  assert.equal(bob.token, null);
});

test("a rematch, a signal and a session that has ended", async (context) => {
  const [[ann], [bob, bobId]] = [await joined(context), await joined(context)];
  const { id } = await bob.decline((await ann.challenge("general", [bobId])).id);
  const [offered, accepted] = [await ann.rematch(id), await bob.rematch(id)];
  assert.deepEqual([accepted.id, accepted.status], [offered.id, "playing"]);
  await assert.rejects(ann.changeName("Ann"), { code: "invalid_request" });

  const stop = new AbortController();
  const nowhere = context.mock.method(globalThis, "fetch", () => Promise.reject(new TypeError()));
  const hurried = ann.with({ signal: stop.signal, onRetry: () => stop.abort() });
  await assert.rejects(hurried.me(), { name: "AbortError" });
  assert.deepEqual(await all(ann.watchResults("latest", { signal: AbortSignal.timeout(1) })), []);
  nowhere.mock.restore();

  const refused = [];
  const twin = new Client(ann.url, { token: ann.token, onSignedOut: (one) => refused.push(one) });
  await ann.signOut();
  await assert.rejects(twin.me(), { code: "unauthenticated" });
  assert.deepEqual(refused, [twin.token]);
});
