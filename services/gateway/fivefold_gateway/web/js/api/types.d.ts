/** The public API's shapes, as in shared/fivefold/api. */
declare namespace Api {
  type Result = "win" | "tie" | "loss";
  type Page<Item> = { items: Item[]; next: string | null };
  type Problem = { code: string; detail: string; retry_after?: number };

  type Turn = {
    player: string;
    throws: number;
    dice: number[];
    held: number[];
    deadline: string | null;
    options: Record<string, number>;
  };
  type Seat = {
    player: string;
    accepted: boolean;
    forfeited: boolean;
    card: Record<string, number>;
    upper_total: number;
    upper_bonus: number;
    extra_bonus: number;
    total: number;
    result: Result | null;
  };
  type Terms = { rules: string; practice: boolean; turn_seconds: number | null };
  type Offer = Terms & { expires_in: number | null };
  type Game = Terms & {
    id: string;
    status: "challenged" | "playing" | "finished" | "declined";
    version: number;
    created_at: string;
    commitment: string;
    seed: string | null;
    turn: Turn | null;
    seats: Seat[];
    expires_at?: string;
  };
  type Rules = {
    id: string;
    name: string;
    boxes: string[];
    upper_target: number;
    upper_bonus: number;
  };

  type Event = { game: string; version: number; at: string } & (
    | (Terms & { type: "GameStarted" | "ChallengeSent"; players: string[]; commitment: string })
    | { type: "ChallengeAccepted" | "ChallengeDeclined"; player: string }
    | { type: "DiceRolled"; player: string; throw: number; entropy: string; dice: number[] }
    | { type: "DiceHeld"; player: string; positions: number[] }
    | {
        type: "BoxScored";
        player: string;
        box: string;
        points: number;
        upper_bonus: number;
        extra_bonus: number;
      }
    | { type: "PlayerForfeited"; player: string; claimed_by: string | null }
    | { type: "DiceReseeded"; seed: string; commitment: string }
    | {
        type: "GameFinished";
        seed: string;
        digest: string;
        seats: { player: string; total: number; full_card: boolean; result: Result | null }[];
      }
  );

  type Player = { id: string; name: string; guest: boolean; bot: boolean };
  type Session = { token: string; player: Player };
  type Tally = { wins: number; ties: number; losses: number };
  type Stats = Tally & { games: number; best: number | null; average: number | null };
  type Profile = Player & { stats: Record<string, Stats> };
  type Me = Profile & { email: string | null; unread: number };
  type Rival = Tally & { opponent: Player };
  type Bot = { id: string; name: string; level: string };

  type InboxItem = {
    id: string;
    kind: "challenged" | "accepted" | "declined" | "finished";
    game: string;
    rules: string;
    player: Player | null;
    at: string;
    read: boolean;
  };
  type Inbox = Page<InboxItem> & { unread: number };
  type MeChange =
    | { type: "snapshot"; games: Game[]; inbox: Inbox }
    | { type: "game"; game: Game }
    | { type: "inbox"; inbox: Inbox };

  type Row = { rank: number; player: Player; score: number; game: string; finished_at: string };
  type Board = Page<Row> & {
    rules: string;
    period: string;
    time_zone: string;
    ends_at: string | null;
    total: number;
  };
  type Periods = { current: string; items: string[] };

  type Captcha = { id: string; image: string; audio: string };
  type Invitation = Terms & {
    id: string;
    player: Player;
    game: string | null;
    created_at: string;
    expires_at: string;
  };
  type Site = { version: string; time_zone: string; captcha: boolean; password_reset: boolean };

  type Move = { hold?: number[] | null; box?: string | null; expected: number };
  type Hint = { expected: number; moves: Move[] };
  type Decision = {
    version: number;
    dice: number[];
    throws: number;
    played: Move;
    best: Move;
    cost: number;
  };
  type SeatAnalysis = {
    player: string;
    par: number;
    luck: number;
    mistakes: number;
    total: number;
    decisions: Decision[];
    curve: { version: number; expected: number }[];
  };
  type Analysis = { seats: SeatAnalysis[] };

  type Frame =
    | { id: string | null; ok: boolean; error?: Problem }
    | { event: Event }
    | { watch: string; board: Board }
    | { me: MeChange };
}
