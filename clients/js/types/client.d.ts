/**
 * One player's connection to a gateway, or with no token a spectator's. Calls are retried for
 * `patience` seconds, each command under one idempotency key. With `checkDice`, a game that this
 * client played in is checked when it is seen to finish, and `UnfairGame` is thrown if it fails.
 */
export class Client {
    /** @param {string} url @param {Options & Persistence} [options] */
    constructor(url: string, options?: Options & Persistence);
    url: string;
    /** The same player and connections, with other rules for trying again.
     * @param {Persistence} persistence */
    with(persistence: Persistence): Client;
    set token(token: string | null);
    get token(): string | null;
    /** As `Date.now()`, by the server's clock, to within two seconds. Deadlines go by it. */
    serverNow(): number;
    /** Ends all subscriptions, and fails the calls that are under way. */
    close(): void;
    joinAsGuest(): Promise<{
        id: string;
        name: string;
        guest: boolean;
        bot: boolean;
        state?: "active" | "banned" | "erased";
    }>;
    /** @param {string} login @param {string} password */
    signIn(login: string, password: string): Promise<{
        id: string;
        name: string;
        guest: boolean;
        bot: boolean;
        state?: "active" | "banned" | "erased";
    }>;
    /** With an OpenID Connect ID token. A guest who is new there keeps their games.
     * @param {string} idToken */
    signInExternal(idToken: string): Promise<{
        id: string;
        name: string;
        guest: boolean;
        bot: boolean;
        state?: "active" | "banned" | "erased";
    }>;
    /** With the code of a backend's one-time link, which is all after its last `/`.
     * @param {string} code */
    signInByLink(code: string): Promise<{
        id: string;
        name: string;
        guest: boolean;
        bot: boolean;
        state?: "active" | "banned" | "erased";
    }>;
    signOut(): Promise<void>;
    /** @param {string} name */
    changeName(name: string): Promise<void>;
    /**
     * Where the site has mail, the address changes when its link is opened.
     * @param {string} email @param {string} password @param {{language?: string}} [options]
     */
    changeEmail(email: string, password: string, { language }?: {
        language?: string;
    }): Promise<void>;
    /** @param {string} code @returns {Promise<Api.Player>} */
    confirmEmail(code: string): Promise<Api.Player>;
    /** Mail about games that have waited a while. It needs a confirmed address.
     * @param {boolean} wanted @param {{language?: string}} [options] */
    setReminders(wanted: boolean, { language }?: {
        language?: string;
    }): Promise<void>;
    /** For `pagehide`: withdraws your short-clock offers, unless you are still connected in 5 s. */
    goAway(): Promise<void>;
    /** @param {string} rules @param {{practice?: boolean, private?: boolean, key?: string}} [options] */
    start(rules: string, { practice, private: isPrivate, key, ...unknown }?: {
        practice?: boolean;
        private?: boolean;
        key?: string;
    }): Promise<{
        id: string;
        rules: string;
        practice: boolean;
        status: "challenged" | "playing" | "finished" | "declined";
        version: number;
        created_at: string;
        turn_seconds: number | null;
        commitment: string;
        seed: string | null;
        turn: import("../types/api.js").components["schemas"]["Turn"] | null;
        seats: import("../types/api.js").components["schemas"]["Seat"][];
        expires_at?: string | null;
        auto_claim?: boolean;
        voided?: boolean;
        unrated?: boolean;
        origin?: "solo" | "challenge" | "invitation" | "pool" | "tournament" | null;
        tournament?: string | null;
        rated?: boolean | null;
        private?: boolean;
        friendly?: boolean;
        imported?: boolean;
    }>;
    /** @param {string} rules @param {string[]} opponents @param {Terms} [terms] */
    challenge(rules: string, opponents: string[], terms?: Terms): Promise<{
        id: string;
        rules: string;
        practice: boolean;
        status: "challenged" | "playing" | "finished" | "declined";
        version: number;
        created_at: string;
        turn_seconds: number | null;
        commitment: string;
        seed: string | null;
        turn: import("../types/api.js").components["schemas"]["Turn"] | null;
        seats: import("../types/api.js").components["schemas"]["Seat"][];
        expires_at?: string | null;
        auto_claim?: boolean;
        voided?: boolean;
        unrated?: boolean;
        origin?: "solo" | "challenge" | "invitation" | "pool" | "tournament" | null;
        tournament?: string | null;
        rated?: boolean | null;
        private?: boolean;
        friendly?: boolean;
        imported?: boolean;
    }>;
    /** @param {string} game @param {MoveOptions} [options] */
    accept(game: string, options?: MoveOptions): Promise<{
        id: string;
        rules: string;
        practice: boolean;
        status: "challenged" | "playing" | "finished" | "declined";
        version: number;
        created_at: string;
        turn_seconds: number | null;
        commitment: string;
        seed: string | null;
        turn: import("../types/api.js").components["schemas"]["Turn"] | null;
        seats: import("../types/api.js").components["schemas"]["Seat"][];
        expires_at?: string | null;
        auto_claim?: boolean;
        voided?: boolean;
        unrated?: boolean;
        origin?: "solo" | "challenge" | "invitation" | "pool" | "tournament" | null;
        tournament?: string | null;
        rated?: boolean | null;
        private?: boolean;
        friendly?: boolean;
        imported?: boolean;
    }>;
    /** @param {string} game @param {MoveOptions} [options] */
    decline(game: string, options?: MoveOptions): Promise<{
        id: string;
        rules: string;
        practice: boolean;
        status: "challenged" | "playing" | "finished" | "declined";
        version: number;
        created_at: string;
        turn_seconds: number | null;
        commitment: string;
        seed: string | null;
        turn: import("../types/api.js").components["schemas"]["Turn"] | null;
        seats: import("../types/api.js").components["schemas"]["Seat"][];
        expires_at?: string | null;
        auto_claim?: boolean;
        voided?: boolean;
        unrated?: boolean;
        origin?: "solo" | "challenge" | "invitation" | "pool" | "tournament" | null;
        tournament?: string | null;
        rated?: boolean | null;
        private?: boolean;
        friendly?: boolean;
        imported?: boolean;
    }>;
    /**
     * To send your own `key` again, send the same `entropy` with it.
     * @param {string} game @param {MoveOptions & {hold?: number[], entropy?: string}} [options]
     */
    roll(game: string, { hold, entropy, ...options }?: MoveOptions & {
        hold?: number[];
        entropy?: string;
    }): Promise<{
        id: string;
        rules: string;
        practice: boolean;
        status: "challenged" | "playing" | "finished" | "declined";
        version: number;
        created_at: string;
        turn_seconds: number | null;
        commitment: string;
        seed: string | null;
        turn: import("../types/api.js").components["schemas"]["Turn"] | null;
        seats: import("../types/api.js").components["schemas"]["Seat"][];
        expires_at?: string | null;
        auto_claim?: boolean;
        voided?: boolean;
        unrated?: boolean;
        origin?: "solo" | "challenge" | "invitation" | "pool" | "tournament" | null;
        tournament?: string | null;
        rated?: boolean | null;
        private?: boolean;
        friendly?: boolean;
        imported?: boolean;
    }>;
    /** @param {string} game @param {number[]} positions @param {MoveOptions} [options] */
    hold(game: string, positions: number[], options?: MoveOptions): Promise<{
        id: string;
        rules: string;
        practice: boolean;
        status: "challenged" | "playing" | "finished" | "declined";
        version: number;
        created_at: string;
        turn_seconds: number | null;
        commitment: string;
        seed: string | null;
        turn: import("../types/api.js").components["schemas"]["Turn"] | null;
        seats: import("../types/api.js").components["schemas"]["Seat"][];
        expires_at?: string | null;
        auto_claim?: boolean;
        voided?: boolean;
        unrated?: boolean;
        origin?: "solo" | "challenge" | "invitation" | "pool" | "tournament" | null;
        tournament?: string | null;
        rated?: boolean | null;
        private?: boolean;
        friendly?: boolean;
        imported?: boolean;
    }>;
    /** @param {string} game @param {string} box @param {MoveOptions & {crossOff?: boolean}} [options] */
    score(game: string, box: string, { crossOff, ...options }?: MoveOptions & {
        crossOff?: boolean;
    }): Promise<{
        id: string;
        rules: string;
        practice: boolean;
        status: "challenged" | "playing" | "finished" | "declined";
        version: number;
        created_at: string;
        turn_seconds: number | null;
        commitment: string;
        seed: string | null;
        turn: import("../types/api.js").components["schemas"]["Turn"] | null;
        seats: import("../types/api.js").components["schemas"]["Seat"][];
        expires_at?: string | null;
        auto_claim?: boolean;
        voided?: boolean;
        unrated?: boolean;
        origin?: "solo" | "challenge" | "invitation" | "pool" | "tournament" | null;
        tournament?: string | null;
        rated?: boolean | null;
        private?: boolean;
        friendly?: boolean;
        imported?: boolean;
    }>;
    /** @param {string} game @param {MoveOptions} [options] */
    forfeit(game: string, options?: MoveOptions): Promise<{
        id: string;
        rules: string;
        practice: boolean;
        status: "challenged" | "playing" | "finished" | "declined";
        version: number;
        created_at: string;
        turn_seconds: number | null;
        commitment: string;
        seed: string | null;
        turn: import("../types/api.js").components["schemas"]["Turn"] | null;
        seats: import("../types/api.js").components["schemas"]["Seat"][];
        expires_at?: string | null;
        auto_claim?: boolean;
        voided?: boolean;
        unrated?: boolean;
        origin?: "solo" | "challenge" | "invitation" | "pool" | "tournament" | null;
        tournament?: string | null;
        rated?: boolean | null;
        private?: boolean;
        friendly?: boolean;
        imported?: boolean;
    }>;
    /** @param {string} game @param {MoveOptions} [options] */
    claim(game: string, options?: MoveOptions): Promise<{
        id: string;
        rules: string;
        practice: boolean;
        status: "challenged" | "playing" | "finished" | "declined";
        version: number;
        created_at: string;
        turn_seconds: number | null;
        commitment: string;
        seed: string | null;
        turn: import("../types/api.js").components["schemas"]["Turn"] | null;
        seats: import("../types/api.js").components["schemas"]["Seat"][];
        expires_at?: string | null;
        auto_claim?: boolean;
        voided?: boolean;
        unrated?: boolean;
        origin?: "solo" | "challenge" | "invitation" | "pool" | "tournament" | null;
        tournament?: string | null;
        rated?: boolean | null;
        private?: boolean;
        friendly?: boolean;
        imported?: boolean;
    }>;
    /**
     * Offers an ended game's players another, or accepts their offer. It is safe to repeat.
     * @param {string} game @param {{expiresIn?: number | null}} [options]
     */
    rematch(game: string, { expiresIn, ...unknown }?: {
        expiresIn?: number | null;
    }): Promise<{
        id: string;
        rules: string;
        practice: boolean;
        status: "challenged" | "playing" | "finished" | "declined";
        version: number;
        created_at: string;
        turn_seconds: number | null;
        commitment: string;
        seed: string | null;
        turn: import("../types/api.js").components["schemas"]["Turn"] | null;
        seats: import("../types/api.js").components["schemas"]["Seat"][];
        expires_at?: string | null;
        auto_claim?: boolean;
        voided?: boolean;
        unrated?: boolean;
        origin?: "solo" | "challenge" | "invitation" | "pool" | "tournament" | null;
        tournament?: string | null;
        rated?: boolean | null;
        private?: boolean;
        friendly?: boolean;
        imported?: boolean;
    }>;
    /**
     * It stands for `expiresIn` seconds, or else 30 days.
     * @param {string} rules @param {Terms} [terms] @returns {Promise<Api.Invitation>}
     */
    invite(rules: string, terms?: Terms): Promise<Api.Invitation>;
    /** @param {string} invitation @returns {Promise<Api.Invitation>} */
    invitation(invitation: string): Promise<Api.Invitation>;
    /** The open ones, newest first. @returns {AsyncGenerator<Api.Invitation, void>} */
    myInvitations(): AsyncGenerator<Api.Invitation, void>;
    /** @param {string} invitation */
    acceptInvitation(invitation: string): Promise<{
        id: string;
        rules: string;
        practice: boolean;
        status: "challenged" | "playing" | "finished" | "declined";
        version: number;
        created_at: string;
        turn_seconds: number | null;
        commitment: string;
        seed: string | null;
        turn: import("../types/api.js").components["schemas"]["Turn"] | null;
        seats: import("../types/api.js").components["schemas"]["Seat"][];
        expires_at?: string | null;
        auto_claim?: boolean;
        voided?: boolean;
        unrated?: boolean;
        origin?: "solo" | "challenge" | "invitation" | "pool" | "tournament" | null;
        tournament?: string | null;
        rated?: boolean | null;
        private?: boolean;
        friendly?: boolean;
        imported?: boolean;
    }>;
    /** @param {string} invitation */
    withdrawInvitation(invitation: string): Promise<void>;
    /**
     * Tells the moderators of a player, and gives the report's id.
     * @param {string} player @param {Api.Schemas["ReportBody"]["kind"]} kind
     * @param {{game?: string, text?: string, key?: string}} [details] @returns {Promise<string>}
     */
    report(player: string, kind: Api.Schemas["ReportBody"]["kind"], { game, text, key, ...unknown }?: {
        game?: string;
        text?: string;
        key?: string;
    }): Promise<string>;
    /**
     * Searches until there is a duel. If its signal is given, call `leaveSearch`.
     * @param {string} rules @param {number} turnSeconds @returns {Promise<Api.Game>}
     */
    findGame(rules: string, turnSeconds: number): Promise<Api.Game>;
    /**
     * Joins a pool, or stays in it.
     * @param {string} rules @param {number} turnSeconds 30, 120 or 86400 @returns {Promise<Api.Search>}
     */
    search(rules: string, turnSeconds: number): Promise<Api.Search>;
    /** Reading it keeps it alive. @returns {Promise<Api.Search>} */
    mySearch(): Promise<Api.Search>;
    /** It is `matched` if this comes too late, and that game goes on. @returns {Promise<Api.Search>} */
    leaveSearch(): Promise<Api.Search>;
    /** @returns {Promise<Api.Pool[]>} */
    pools(): Promise<Api.Pool[]>;
    /**
     * Organising is not joining.
     * @param {string} name @param {string} rules @param {string} format swiss, knockout or round_robin
     * @param {number} turnSeconds @param {{rounds?: number | null, startsAt?: string | null, key?: string}} [options]
     * @returns {Promise<Api.Tournament>}
     */
    organise(name: string, rules: string, format: string, turnSeconds: number, { rounds, startsAt, key, ...unknown }?: {
        rounds?: number | null;
        startsAt?: string | null;
        key?: string;
    }): Promise<Api.Tournament>;
    /** @param {string} tournament @returns {Promise<Api.Tournament>} */
    joinTournament(tournament: string): Promise<Api.Tournament>;
    /** @param {string} tournament @returns {Promise<Api.Tournament>} */
    leaveTournament(tournament: string): Promise<Api.Tournament>;
    /** @param {string} tournament @returns {Promise<Api.Tournament>} */
    startTournament(tournament: string): Promise<Api.Tournament>;
    /** @param {string} tournament @returns {Promise<Api.Tournament>} */
    cancelTournament(tournament: string): Promise<Api.Tournament>;
    /** @param {string} tournament @returns {Promise<Api.Tournament>} */
    tournament(tournament: string): Promise<Api.Tournament>;
    /**
     * The newest first. With `game`, only the one that waits for that game.
     * @param {string} [status] @param {{game?: string}} [options]
     * @returns {AsyncGenerator<Api.TournamentSummary, void>}
     */
    tournaments(status?: string, { game }?: {
        game?: string;
    }): AsyncGenerator<Api.TournamentSummary, void>;
    /** @param {string} tournament @param {{after?: number}} [options]
     * @returns {Promise<Api.TournamentEvent[]>} */
    tournamentEvents(tournament: string, { after }?: {
        after?: number;
    }): Promise<Api.TournamentEvent[]>;
    /**
     * Each event once, in order, up to the tournament's last.
     * @param {string} tournament @param {Until & {after?: number}} [options]
     * @returns {AsyncGenerator<Api.TournamentEvent, void>}
     */
    watchTournament(tournament: string, { after, signal }?: Until & {
        after?: number;
    }): AsyncGenerator<Api.TournamentEvent, void>;
    /** @param {string} game @param {{at?: number}} [options] */
    game(game: string, { at }?: {
        at?: number;
    }): Promise<{
        id: string;
        rules: string;
        practice: boolean;
        status: "challenged" | "playing" | "finished" | "declined";
        version: number;
        created_at: string;
        turn_seconds: number | null;
        commitment: string;
        seed: string | null;
        turn: import("../types/api.js").components["schemas"]["Turn"] | null;
        seats: import("../types/api.js").components["schemas"]["Seat"][];
        expires_at?: string | null;
        auto_claim?: boolean;
        voided?: boolean;
        unrated?: boolean;
        origin?: "solo" | "challenge" | "invitation" | "pool" | "tournament" | null;
        tournament?: string | null;
        rated?: boolean | null;
        private?: boolean;
        friendly?: boolean;
        imported?: boolean;
    }>;
    /** @param {string} game @param {{after?: number}} [options] */
    events(game: string, { after }?: {
        after?: number;
    }): Promise<({
        game: string;
        version: number;
        at: string;
        player: string;
        box: string;
        points: number;
        upper_bonus: number;
        extra_bonus: number;
        type: "BoxScored";
    } | {
        game: string;
        version: number;
        at: string;
        player: string;
        type: "ChallengeAccepted";
    } | {
        game: string;
        version: number;
        at: string;
        player: string;
        type: "ChallengeDeclined";
    } | {
        game: string;
        version: number;
        at: string;
        type: "ChallengeExpired";
    } | {
        game: string;
        version: number;
        at: string;
        rules: string;
        players: string[];
        practice: boolean;
        turn_seconds: number | null;
        commitment: string;
        type: "ChallengeSent";
    } | {
        game: string;
        version: number;
        at: string;
        player: string;
        positions: number[];
        type: "DiceHeld";
    } | {
        game: string;
        version: number;
        at: string;
        seed: string;
        commitment: string;
        type: "DiceReseeded";
    } | {
        game: string;
        version: number;
        at: string;
        player: string;
        throw: number;
        entropy: string;
        dice: number[];
        type: "DiceRolled";
    } | {
        game: string;
        version: number;
        at: string;
        rules: string;
        players: string[];
        practice: boolean;
        turn_seconds: number | null;
        commitment: string;
        type: "GameStarted";
    } | {
        game: string;
        version: number;
        at: string;
        player: string;
        claimed_by: string | null;
        type: "PlayerForfeited";
    } | {
        game: string;
        version: number;
        at: string;
        rules: string;
        practice: boolean;
        seed: string;
        digest: string;
        seats: import("../types/api.js").components["schemas"]["FinalSeat"][];
        type: "GameFinished";
    } | {
        game: string;
        version: number;
        at: string;
        rules: string;
        players: string[];
        practice: boolean;
        turn_seconds: number | null;
        commitment: string;
        origin: "solo" | "challenge" | "invitation" | "pool" | "tournament";
        tournament: string | null;
        type: "PlayersPaired";
    } | {
        game: string;
        version: number;
        at: string;
        player: string;
        type: "TurnTimedOut";
    } | {
        game: string;
        version: number;
        at: string;
        player: string;
        type: "PlayerRemoved";
    })[]>;
    /** Checks any finished game's commitments, dice and digest. @param {string} game */
    check(game: string): Promise<void>;
    /** The site's name, links and languages, and what it has switched on.
     * @returns {Promise<Api.Site>} */
    site(): Promise<Api.Site>;
    /** The site's rule sets, retired ones too. @returns {Promise<Api.Rules[]>} */
    rules(): Promise<Api.Rules[]>;
    /** @returns {Promise<Api.Me>} */
    me(): Promise<Api.Me>;
    /** @param {string} player @returns {Promise<Api.FullProfile>} */
    profile(player: string): Promise<Api.FullProfile>;
    /**
     * @param {string} rules @param {string} [period]
     * @param {Place & {at?: string | Date}} [options] with `at`, the board as it stood then
     * @returns {Promise<Api.Board>}
     */
    board(rules: string, period?: string, { at, ...place }?: Place & {
        at?: string | Date;
    }): Promise<Api.Board>;
    /** @returns {Promise<Api.NamedBoardInfo[]>} */
    namedBoards(): Promise<Api.NamedBoardInfo[]>;
    /** @param {string} name @param {string} period @param {Place} [place]
     * @returns {Promise<Api.NamedBoard>} */
    namedBoard(name: string, period: string, place?: Place): Promise<Api.NamedBoard>;
    /** @param {string} rules @param {Place} [place] @returns {Promise<Api.RatingBoard>} */
    ratings(rules: string, place?: Place): Promise<Api.RatingBoard>;
    /** The newest change first.
     * @param {string} player @param {string} rules @returns {AsyncGenerator<Api.RatingChange, void>} */
    ratingHistory(player: string, rules: string): AsyncGenerator<Api.RatingChange, void>;
    /** Duels and tables to watch, the newest first. @returns {AsyncGenerator<Api.Game, void>} */
    gamesInPlay(): AsyncGenerator<Api.Game, void>;
    /** The closed months that the player has won. @param {string} player */
    titles(player: string): Promise<{
        rules: string;
        period: string;
    }[]>;
    /** The tournaments that the player has won. @param {string} player */
    cups(player: string): Promise<{
        tournament: string;
        name: string;
        at: string;
    }[]>;
    /** Closed months, the newest first.
     * @param {string} rules @returns {AsyncGenerator<Api.ClosedMonth, void>} */
    champions(rules: string): AsyncGenerator<Api.ClosedMonth, void>;
    /**
     * A page of what `watchChanges` gives. A short one is the last for now.
     * @param {string | null} [cursor] @param {{limit?: number}} [options]
     * @returns {Promise<{items: Api.Change[], next: string}>}
     */
    changes(cursor?: string | null, { limit }?: {
        limit?: number;
    }): Promise<{
        items: Api.Change[];
        next: string;
    }>;
    /** All that the server holds about you. @returns {Promise<Record<string, unknown>>} */
    myData(): Promise<Record<string, unknown>>;
    /** @returns {Promise<Api.Bot[]>} */
    bots(): Promise<Api.Bot[]>;
    /** @param {string} game @returns {Promise<Api.Hint>} */
    hint(game: string): Promise<Api.Hint>;
    /** @param {string} game @returns {Promise<Api.Analysis>} */
    analysis(game: string): Promise<Api.Analysis>;
    /** @param {"active" | "ended" | "all"} [status] @returns {AsyncGenerator<Api.Game, void>} */
    myGames(status?: "active" | "ended" | "all"): AsyncGenerator<Api.Game, void>;
    /**
     * Any other route, as plain JSON. A POST is not retried.
     * @param {string} method @param {string} path @param {unknown} [body] @returns {Promise<any>}
     */
    request(method: string, path: string, body?: unknown): Promise<any>;
    /**
     * Each event once, in order, up to the game's last.
     * @param {string} game @param {Until & {after?: number}} [options]
     * @returns {AsyncGenerator<Api.Event, void>}
     */
    watchGame(game: string, { after, signal }?: Until & {
        after?: number;
    }): AsyncGenerator<Api.Event, void>;
    /**
     * @param {string} rules @param {string} [period] @param {Until & {limit?: number}} [options]
     * @returns {AsyncGenerator<Api.Board, void>}
     */
    watchBoard(rules: string, period?: string, { limit, signal }?: Until & {
        limit?: number;
    }): AsyncGenerator<Api.Board, void>;
    /**
     * @param {string} rules @param {Until & {limit?: number}} [options]
     * @returns {AsyncGenerator<Api.RatingBoard, void>}
     */
    watchRatings(rules: string, { limit, signal }?: Until & {
        limit?: number;
    }): AsyncGenerator<Api.RatingBoard, void>;
    /**
     * @param {string} name @param {string} period @param {Until & {limit?: number}} [options]
     * @returns {AsyncGenerator<Api.NamedBoard, void>}
     */
    watchNamedBoard(name: string, period: string, { limit, signal }?: Until & {
        limit?: number;
    }): AsyncGenerator<Api.NamedBoard, void>;
    /**
     * A snapshot, then changes; and a new snapshot after each reconnection.
     * @param {Until} [options] @returns {AsyncGenerator<Api.MeChange, void>}
     */
    watchMe({ signal }?: Until): AsyncGenerator<Api.MeChange, void>;
    /**
     * Each player whose name changes. Changes during a reconnection are missed.
     * @param {Until} [options] @returns {AsyncGenerator<Api.Player, void>}
     */
    watchNames({ signal }?: Until): AsyncGenerator<Api.Player, void>;
    /**
     * Every finished game, with the cursor to go on from. `latest` skips the past.
     * @param {string | null} [cursor] @param {Until & ResultFilters} [options]
     * @returns {AsyncGenerator<[Api.FinishedGame, string], void>}
     */
    watchResults(cursor?: string | null, { rules, since, signal }?: Until & ResultFilters): AsyncGenerator<[Api.FinishedGame, string], void>;
    /**
     * @param {string | null} [cursor] @param {Until & ResultFilters} [options]
     * @returns {AsyncGenerator<[Api.FinishedGame & {events: Api.Event[]}, string], void>}
     */
    watchResultsWithEvents(cursor?: string | null, { rules, since, signal }?: Until & ResultFilters): AsyncGenerator<[Api.FinishedGame & {
        events: Api.Event[];
    }, string], void>;
    /**
     * Every game, player, month and tournament, again whenever it changes, with the cursor to go on
     * from. `latest` skips the past. After `history_rewound`, begin again with no cursor.
     * @param {string | null} [cursor] @param {Until} [options]
     * @returns {AsyncGenerator<[Api.Change, string], void>}
     */
    watchChanges(cursor?: string | null, { signal }?: Until): AsyncGenerator<[Api.Change, string], void>;
    #private;
}
export function randomHex(): string;
export type MoveOptions = {
    key?: string;
    expectedVersion?: number;
};
export type Terms = {
    key?: string;
    practice?: boolean;
    turnSeconds?: number | null;
    expiresIn?: number | null;
    autoClaim?: boolean;
    private?: boolean;
    rated?: boolean;
};
export type Until = {
    signal?: AbortSignal;
};
export type ResultFilters = {
    rules?: string;
    since?: string;
};
export type Place = {
    limit?: number;
    cursor?: string | null;
    around?: string;
    fromRank?: number;
    players?: string[];
};
export type Persistence = import("./retry.js").Persistence;
export type Options = {
    token?: string | null | undefined;
    checkDice?: boolean | undefined;
    /**
     * subscriptions share one WebSocket, where there is `WebSocket`
     */
    socket?: boolean | undefined;
    /**
     * that socket is no sign that the token's player is present
     */
    spectator?: boolean | undefined;
    /**
     * that socket's
     */
    onConnection?: ((state: import("./socket.js").ConnectionState) => void) | undefined;
    /**
     * the server has refused the token
     */
    onSignedOut?: ((token: string, refusal: Refusal) => void) | undefined;
};
import type * as Api from "./shapes.js";
import { Refusal } from "./errors.js";
