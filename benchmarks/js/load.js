// The load generator. Usage: JOB_AS_JSON LONGEST_SECONDS. It prints "go" and "stop" around the
// measured part, then its samples as JSON, and ends when its standard input closes.
import { once } from "node:events";
import { Agent, get } from "node:http";
import { connect } from "node:net";
import { setTimeout as pause } from "node:timers/promises";
import { Cup } from "./cup.js";
import { Dashboards } from "./dashboards.js";
import { BoardgameDuel, FivefoldDuel } from "./duels.js";
import { HttpSeat } from "./http-seat.js";
import { ask, guests } from "./requests.js";
import { BoardgameSeat, FivefoldSeat } from "./seats.js";
import { COMMANDS, DUEL_COMMANDS } from "./turns.js";

const WARM_UP_MS = 1000;
const samples = { commands: [], dashboards: [], from_events: [], usual: [], games: 0 };
let phase = "warming";

// Plays game after game. The first is cut short at `offset`, so that clients are out of step.
function play(seat, offset, commands = COMMANDS) {
  let next = 0;
  let end = offset || commands.length;
  let sent = 0;
  const step = (finished) => {
    const now = performance.now();
    if (phase === "measuring") samples.commands.push(now - sent);
    if (phase === "usual") samples.usual.push(now - sent);
    if (phase === "over") return;
    if (finished !== (next === commands.length)) throw new Error("A game ended out of turn.");
    if (next === end) [next, end] = [0, commands.length];
    sent = now;
    seat.send(commands[next++], step);
  };
  step(false);
}

async function measure(seconds, beside = async () => {}) {
  await pause(Math.min(WARM_UP_MS, seconds * 500));
  console.log("go");
  phase = "measuring";
  const began = performance.now();
  const besides = beside();
  await pause(seconds * 1000);
  phase = "over";
  samples.seconds = (performance.now() - began) / 1000;
  console.log("stop");
  await besides;
}

async function oneAtATime(seconds, ask) {
  const asking = (async () => {
    while (phase !== "over") {
      const began = performance.now();
      await ask();
      if (phase === "measuring") samples.commands.push(performance.now() - began);
    }
  })();
  await measure(seconds, () => asking);
}

async function timed(work) {
  console.log("go");
  const began = performance.now();
  const outcome = await work();
  samples.seconds = (performance.now() - began) / 1000;
  console.log("stop");
  return outcome;
}

const JOBS = {
  async play({ server, url, clients, seconds, dashboards = 0, finishes = 0 }) {
    const Seat = server === "fivefold" ? FivefoldSeat : BoardgameSeat;
    const watching = dashboards ? await Dashboards.watch(url, dashboards, finishes) : null;
    const seats = await Promise.all(Array.from({ length: clients }, () => Seat.join(url)));
    for (const [number, seat] of seats.entries()) play(seat, number % COMMANDS.length);
    await measure(seconds, async () => {
      while (watching?.finishes.length && phase === "measuring") {
        const spaced = pause((seconds * 1000) / finishes);
        samples.dashboards.push(await watching.finishOne());
        await spaced;
      }
    });
    samples.from_events = (await watching?.fromEvents()) ?? [];
  },

  async http({ server, url, clients, seconds }) {
    const joining = Array.from({ length: clients }, () => HttpSeat.join(url, server !== "fivefold"));
    for (const [number, seat] of (await Promise.all(joining)).entries())
      play(seat, number % COMMANDS.length);
    await measure(seconds);
  },

  async duels({ server, url, clients, seconds }) {
    const Duel = server === "fivefold" ? FivefoldDuel : BoardgameDuel;
    const duels = await Promise.all(Array.from({ length: clients / 2 }, () => Duel.join(url)));
    for (const [number, duel] of duels.entries())
      play(duel, number % DUEL_COMMANDS.length, DUEL_COMMANDS);
    await measure(seconds);
  },

  async finish({ url, tokens, games }) {
    console.log("go");
    const lane = async (token, first) => {
      const seat = await FivefoldSeat.join(url, "yahtzee", token);
      for (let game = first; game < games; game += tokens.length) {
        for (const command of COMMANDS) await new Promise((done) => seat.send(command, done));
        samples.games += 1;
      }
      seat.socket.close();
    };
    await Promise.all(tokens.map(lane));
    console.log("stop");
  },

  async read({ url, seconds, paths = [""], headers = {} }) {
    const agent = new Agent({ keepAlive: true });
    let asked = 0;
    await oneAtATime(seconds, async () => {
      const path = paths[asked++ % paths.length];
      const [response] = await once(get(url + path, { agent, headers }), "response");
      if (response.statusCode !== 200) throw new Error(`${url} gave ${response.statusCode}.`);
      await once(response.resume(), "end");
    });
  },

  guests: ({ url, players }) => timed(() => guests(url, players)),

  async search({ url, players }) {
    const [tokens, route] = [await guests(url, players), `${url}/v1/me/search`];
    const find = async (token) => {
      let search = await ask("PUT", route, token, { rules: "general", turn_seconds: 120 });
      while (!search.game) {
        await pause(500);
        search = await ask("GET", route, token);
      }
      return search.game;
    };
    const began = Date.now();
    const games = new Set(await timed(() => Promise.all(tokens.map(find))));
    if (games.size * 2 !== players) throw new Error(`${players} players got ${games.size} games.`);
    const read = await Promise.all([...games].map((id) => ask("GET", `${url}/v1/games/${id}`)));
    samples.from_events = read.map((game) => Date.parse(game.created_at) - began);
  },

  async tournament({ url, players, rounds, clients }) {
    const cup = await Cup.fill(url, players, rounds);
    const seats = await Promise.all(Array.from({ length: clients }, () => FivefoldSeat.join(url)));
    for (const [number, seat] of seats.entries()) play(seat, number % COMMANDS.length);
    await timed(async () => {
      for (let round = 1; round <= rounds; round++) {
        await cup.endAllButOne();
        await pause(WARM_UP_MS);
        phase = "usual";
        await pause(2 * WARM_UP_MS);
        phase = "measuring";
        await cup.startRound(round);
        phase = "warming";
        samples.from_events.push(await cup.millisecondsToStart());
      }
    });
    phase = "over";
  },

  async xadd({ path, seconds }) {
    const socket = connect(path);
    await oneAtATime(seconds, async () => {
      socket.write(`XADD benchmark * e ${"x".repeat(50)}\r\n`);
      const [reply] = await once(socket, "data");
      if (reply[0] !== "$".charCodeAt(0)) throw new Error(`Redis said ${reply}`);
    });
    socket.write("DEL benchmark\r\n");
    await once(socket, "data");
  },
};

process.stdin.on("end", () => process.exit()).resume();
setTimeout(() => {
  throw new Error("The job took too long.");
}, Number(process.argv[3]) * 1000);
const job = JSON.parse(process.argv[2]);
await JOBS[job.job](job);
console.log(JSON.stringify(samples));
