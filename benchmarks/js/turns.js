// The game that every client plays, on either server.
export const BOXES = [
  ...["ones", "twos", "threes", "fours", "fives", "sixes", "three_of_a_kind", "four_of_a_kind"],
  ...["full_house", "small_straight", "large_straight", "chance", "yahtzee"],
];

const turn = (box) => [
  ["roll"],
  ["hold", "[0]"],
  ["roll"],
  ["hold", "[0,1]"],
  ["roll"],
  ["score", `"${box}"`],
];

// Each is a type, and its argument as JSON.
export const COMMANDS = [["start"], ...BOXES.flatMap(turn)];

// Each also has the seat that sends it.
export const DUEL_COMMANDS = [
  ["start"],
  ...BOXES.flatMap((box) => [0, 1].flatMap((seat) => turn(box).map((one) => [one[0], one[1], seat]))),
];
