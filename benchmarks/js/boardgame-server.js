// The peer: casual Yahtzee, solo and as a duel, on boardgame.io, in memory, with undo off. Usage: PORT
import { INVALID_MOVE } from "boardgame.io/dist/cjs/core.js";
import { Server } from "boardgame.io/dist/cjs/server.js";
import { BOXES } from "./turns.js";

function points(box, dice) {
  const counts = [0, 0, 0, 0, 0, 0];
  let sum = 0;
  for (const face of dice) {
    counts[face - 1] += 1;
    sum += face;
  }
  const most = Math.max(...counts);
  const shown = counts.map((count) => (count ? "x" : "-")).join("");
  switch (box) {
    case "three_of_a_kind":
      return most >= 3 ? sum : 0;
    case "four_of_a_kind":
      return most >= 4 ? sum : 0;
    case "full_house":
      return most === 5 || (most === 3 && counts.includes(2)) ? 25 : 0;
    case "small_straight":
      return shown.includes("xxxx") ? 30 : 0;
    case "large_straight":
      return shown.includes("xxxxx") ? 40 : 0;
    case "chance":
      return sum;
    case "yahtzee":
      return most === 5 ? 50 : 0;
    default:
      return counts[BOXES.indexOf(box)] * (BOXES.indexOf(box) + 1);
  }
}

const yahtzee = {
  name: "yahtzee",
  disableUndo: true,
  setup: () => ({ dice: [], held: [], throws: 0, card: {}, upper: 0, total: 0 }),
  moves: {
    roll({ G, random }) {
      if (G.throws === 3 || G.held.length === 5) return INVALID_MOVE;
      const { dice, held } = G;
      G.dice = random.D6(5).map((face, place) => (held.includes(place) ? dice[place] : face));
      G.throws += 1;
    },
    hold({ G }, positions) {
      if (G.throws === 0 || G.throws === 3) return INVALID_MOVE;
      G.held = positions;
    },
    score({ G }, box) {
      if (G.throws === 0 || box in G.card || !BOXES.includes(box)) return INVALID_MOVE;
      const scored = points(box, G.dice);
      if (scored && G.card.yahtzee === 50 && points("yahtzee", G.dice)) G.total += 100;
      if (BOXES.indexOf(box) < 6) {
        if (G.upper < 63 && G.upper + scored >= 63) G.total += 35;
        G.upper += scored;
      }
      G.card[box] = scored;
      G.total += scored;
      // With one player there is no turn to pass, which spares the peer its end-of-turn work.
      Object.assign(G, { dice: [], held: [], throws: 0 });
    },
  },
  endIf: ({ G }) => (BOXES.at(-1) in G.card ? { total: G.total } : undefined),
};

const duel = {
  name: "duel",
  disableUndo: true,
  setup: () => ({ seats: [yahtzee.setup(), yahtzee.setup()] }),
  moves: {
    roll: ({ G, playerID, random }) => yahtzee.moves.roll({ G: G.seats[playerID], random }),
    hold: ({ G, playerID }, positions) => yahtzee.moves.hold({ G: G.seats[playerID] }, positions),
    score({ G, playerID, events }, box) {
      if (yahtzee.moves.score({ G: G.seats[playerID] }, box)) return INVALID_MOVE;
      events.endTurn();
    },
  },
  endIf: ({ G }) => yahtzee.endIf({ G: G.seats[1] }),
};

await Server({ games: [yahtzee, duel], origins: [] }).run({
  port: { port: Number(process.argv[2]), host: "127.0.0.1" },
});
console.log("ready");
