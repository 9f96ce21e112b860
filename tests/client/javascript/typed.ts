import { Client, type Event, type Game, Refusal } from "fivefold";

const client = new Client("http://127.0.0.1:8000", { patience: 5 });
let game: Game = await client.start("general", { practice: true });
game = await client.roll(game.id, { hold: [0, 3] });
export const dice: number[] | undefined = game.turn?.dice;
export const code = (error: unknown): string => (error instanceof Refusal ? error.code : "");
export const points = (event: Event): number => (event.type === "BoxScored" ? event.points : 0);
for await (const board of client.watchBoard("general")) board.items[0]?.player.name.trim();

// @ts-expect-error: the option is `crossOff`.
await client.score(game.id, "chance", { cross_off: true });
// @ts-expect-error: a game has no such field.
(await client.game(game.id)).winner;
