// A Swiss whose games are all given up, so that its rounds come when they are wanted.
import { setTimeout as pause } from "node:timers/promises";
import { ask, guests } from "./requests.js";

const HOST = { name: "Host", email: "host@example.com", password: "five of a kind" };

export class Cup {
  games = [];

  static async fill(url, players, rounds) {
    const cup = Object.assign(new Cup(), { url: `${url}/v1`, tokens: new Map() });
    cup.host = (await ask("POST", `${cup.url}/players`, null, HOST)).token;
    const terms = { name: "Cup", rules: "general", format: "swiss", turn_seconds: 3600, rounds };
    const { id } = await ask("POST", `${cup.url}/tournaments`, cup.host, terms);
    cup.path = `${cup.url}/tournaments/${id}`;
    const join = async (token) => {
      cup.tokens.set((await ask("GET", `${cup.url}/me`, token)).id, token);
      await ask("POST", `${cup.path}/join`, token);
    };
    await Promise.all((await guests(url, players)).map(join));
    return cup;
  }

  giveUp({ game, players }) {
    return ask("POST", `${this.url}/games/${game}/forfeit`, this.tokens.get(players[0]));
  }

  endAllButOne() {
    return Promise.all(this.games.slice(1).map((pairing) => this.giveUp(pairing)));
  }

  // The tournament shows a round once its games have begun.
  async startRound(number) {
    this.began = Date.now();
    await (number > 1 ? this.giveUp(this.games[0]) : ask("POST", `${this.path}/start`, this.host));
    for (;;) {
      const round = (await ask("GET", this.path)).rounds[number - 1];
      this.games = round?.filter(({ game }) => game);
      if (round) return;
      await pause(100);
    }
  }

  // From the round's cause to its last game's first event.
  async millisecondsToStart() {
    const read = this.games.map(({ game }) => ask("GET", `${this.url}/games/${game}`));
    const starts = (await Promise.all(read)).map((game) => Date.parse(game.created_at));
    return Math.max(...starts) - this.began;
  }
}
