// Games of General, each by a new guest and one move from its end. Finishing one adds a row to
// the General board, which the Yahtzee load leaves alone, so each change has one known cause.
import { FivefoldSeat } from "./seats.js";
import { BOXES } from "./turns.js";

const GENERAL_BOXES = [...BOXES.slice(0, -1), "pair", "general"];

export const BOARD = "general/all-time";

export async function nearlyFinished(url, count) {
  const turns = GENERAL_BOXES.flatMap((box) => [["roll"], ["score", `"${box}"`]]);
  const commands = [["start"], ...turns];
  const last = commands.pop();
  return Promise.all(
    Array.from({ length: count }, async () => {
      const seat = await FivefoldSeat.join(url, "general");
      for (const command of commands) await new Promise((done) => seat.send(command, done));
      const finish = () => new Promise((done) => seat.send(last, done));
      const finishedAt = async () => {
        const { items } = await (await fetch(`${url}/v1/games/${seat.game}/events`)).json();
        return Date.parse(items.at(-1).at);
      };
      return { finish, finishedAt };
    }),
  );
}
