/** Short names for the API's shapes, which the client generates from the server's description. */
declare namespace Api {
  type Schemas = import("../../client/shapes.js").Schemas;
  type Analysis = Schemas["Analysis"];
  type Board = Schemas["Board"];
  type Bot = Schemas["Bot"];
  type Captcha = Schemas["Captcha"];
  type ClosedMonth = Schemas["ClosedMonth"];
  type FullProfile = Schemas["FullProfile"];
  type Ban = Schemas["Ban"];
  type Event = Schemas["Event"];
  type Game = Schemas["Game"];
  type Inbox = Schemas["Inbox"];
  type InboxItem = Schemas["InboxItem"];
  type Invitation = Schemas["Invitation"];
  type Me = Schemas["Me"];
  type MeChange = Schemas["MeChange"];
  type Move = Schemas["Move"];
  type Periods = Schemas["Periods"];
  type Player = Schemas["Player"];
  type Profile = Schemas["Profile"];
  type Rating = Schemas["Rating"];
  type RatingBoard = Schemas["RatingBoard"];
  type RatingChange = Schemas["RatingChange"];
  type Rival = Schemas["Rival"];
  type Row = Schemas["Row"];
  type BoxRule = Schemas["BoxRule"];
  type Rules = Schemas["Rules"];
  type Search = Schemas["Search"];
  type Seat = Schemas["Seat"];
  type SeatAnalysis = Schemas["SeatAnalysis"];
  type Session = Schemas["Session"];
  type Site = Schemas["Site"];
  type Stats = Schemas["Stats"];
  type Tournament = Schemas["Tournament"];
  type TournamentSummary = Schemas["TournamentSummary"];
  type Pairing = Schemas["PlayedPairing"];
  type Turn = Schemas["Turn"];

  type Page<Item> = { items: Item[]; next: string | null };
  type AnyBoard = Board | RatingBoard | NamedBoard;
  type NamedBoard = Schemas["NamedBoard"];
  type NamedBoardInfo = Schemas["NamedBoardInfo"];
  type Tally = Pick<Rival, "wins" | "ties" | "losses">;
  type Terms = Pick<
    Game,
    "rules" | "practice" | "turn_seconds" | "auto_claim" | "private" | "friendly"
  >;
  type Offer = Terms & { expires_in: number | null };
}
