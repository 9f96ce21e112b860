// Times finished games on their way to dashboards, one game at a time.
import { nearlyFinished } from "./finishes.js";
import { watchBySocket, watchBySse } from "./watchers.js";

export class Dashboards {
  totals = [];
  seen = [];
  wanted = 0;
  behind = 0;

  // Every other one uses a WebSocket. Resolves when each has had its first board.
  static async watch(url, count, games) {
    const dashboards = new Dashboards();
    dashboards.finishes = await nearlyFinished(url, games);
    for (let first = 0; first < count; first += 100) {
      const some = Array.from({ length: Math.min(100, count - first) }, (_, n) => first + n);
      await Promise.all(some.map((number) => dashboards.#add(url, number)));
    }
    return dashboards;
  }

  // Milliseconds from sending a game's last move until the last dashboard has the new board.
  async finishOne() {
    const began = performance.now();
    this.wanted = this.totals[0] + 1;
    this.behind = this.totals.length;
    const game = this.finishes.pop();
    const allSaw = new Promise((resolve) => {
      this.allSaw = () => {
        this.seen.push([game, Date.now()]);
        resolve(performance.now() - began);
      };
    });
    await game.finish();
    return allSaw;
  }

  // The same, but from the time on each game's GameFinished.
  fromEvents() {
    return Promise.all(this.seen.map(async ([game, at]) => at - (await game.finishedAt())));
  }

  #add(url, number) {
    return new Promise((watching, failed) => {
      const saw = (total) => {
        const news = total === this.wanted && this.totals[number] < total;
        this.totals[number] = total;
        if (news && --this.behind === 0) this.allSaw();
        watching();
      };
      (number % 2 ? watchBySocket : watchBySse)(url, saw).catch(failed);
    });
  }
}
