// The game that every client plays, on either server.
export const BOXES = [
  ...["ones", "twos", "threes", "fours", "fives", "sixes", "three_of_a_kind", "four_of_a_kind"],
  ...["full_house", "small_straight", "large_straight", "chance", "yahtzee"],
];

// Each is a type, and its argument as JSON.
export const COMMANDS = [
  ["start"],
  ...BOXES.flatMap((box) => [
    ["roll"],
    ["hold", "[0]"],
    ["roll"],
    ["hold", "[0,1]"],
    ["roll"],
    ["score", `"${box}"`],
  ]),
];
