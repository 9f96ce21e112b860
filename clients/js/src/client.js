/** The client's public methods. */

import { checkGame, ENDINGS, isKnown } from "./check.js";
import { Refusal, UncheckedGame, UnfairGame } from "./errors.js";
import { Http } from "./http.js";
import { checkReceipt, noteRoll } from "./receipt.js";
import { persist } from "./retry.js";
import { Socket } from "./socket.js";

/** @import * as Api from "./shapes.js" */
/**
 * @typedef {{key?: string, expectedVersion?: number}} MoveOptions
 * @typedef {{key?: string, practice?: boolean, turnSeconds?: number | null, expiresIn?: number | null, autoClaim?: boolean, private?: boolean, rated?: boolean}} Terms
 * @typedef {{signal?: AbortSignal}} Until
 * @typedef {{rules?: string, since?: string}} ResultFilters
 * @typedef {{limit?: number, cursor?: string | null, around?: string, fromRank?: number, players?: string[]}} Place
 * @typedef {import("./retry.js").Persistence} Persistence
 * @typedef {object} Options
 * @property {string | null} [token]
 * @property {boolean} [checkDice]
 * @property {boolean} [socket] subscriptions share one WebSocket, where there is `WebSocket`
 * @property {boolean} [spectator] that socket is no sign that the token's player is present
 * @property {(state: import("./socket.js").ConnectionState) => void} [onConnection] that socket's
 * @property {(token: string, refusal: Refusal) => void} [onSignedOut] the server has refused the token
 */

const SEARCH_MS = 500;
const RECEIPTS_KEPT = 10_000;
const ENDED = ["finished", "declined", "cancelled"];
const CHANGES = ["game", "player", "month", "tournament"];
const RESULTS = ["GameFinished"];
const ME_CHANGES = ["snapshot", "game", "inbox"];

/**
 * One player's connection to a gateway, or with no token a spectator's. Calls are retried for
 * `patience` seconds, each command under one idempotency key. With `checkDice`, a game that this
 * client played in is checked when it is seen to finish, and `UnfairGame` is thrown if it fails.
 */
export class Client {
  #http;
  /** @type {Socket | undefined} */
  #socket;
  /** @type {Persistence} */
  #persistence;
  #checkDice;
  /** @type {Map<string, import("./receipt.js").Receipt & {since: number}>} */
  #receipts = new Map();
  /** @type {Map<string, Api.Rules>} */
  #ruleSets = new Map();

  /** @param {string} url @param {Options & Persistence} [options] */
  constructor(url, options = {}) {
    const { token, checkDice = true, onSignedOut, ...others } = options;
    const { socket, spectator, onConnection, ...persistence } = others;
    this.url = baseOf(url);
    this.#http = new Http(this.url, token?.trim() || null, onSignedOut ?? (() => {}));
    if (socket && "WebSocket" in globalThis)
      this.#socket = new Socket(this.url, this.#http, onConnection ?? (() => {}), spectator);
    this.#persistence = { ...persistence, patience: persistence.patience ?? 60 };
    this.#checkDice = checkDice;
  }

  /** The same player and connections, with other rules for trying again.
   * @param {Persistence} persistence */
  with(persistence) {
    const twin = new Client(this.url, { ...this.#persistence, ...persistence });
    [twin.#http, twin.#socket] = [this.#http, this.#socket];
    [twin.#checkDice, twin.#receipts] = [this.#checkDice, this.#receipts];
    twin.#ruleSets = this.#ruleSets;
    return twin;
  }

  get token() {
    return this.#http.token;
  }

  set token(token) {
    if (token === this.#http.token) return;
    this.#http.token = token;
    this.#socket?.restart();
  }

  /** As `Date.now()`, by the server's clock, to within two seconds. Deadlines go by it. */
  serverNow() {
    return Date.now() + this.#http.clockLead;
  }

  /** Ends all subscriptions, and fails the calls that are under way. */
  close() {
    this.#http.close();
    this.#socket?.close();
  }

  joinAsGuest() {
    return this.#signIn("/v1/guests");
  }

  /** @param {string} login @param {string} password */
  signIn(login, password) {
    return this.#signIn("/v1/sessions", { login, password });
  }

  /** With an OpenID Connect ID token. A guest who is new there keeps their games.
   * @param {string} idToken */
  signInExternal(idToken) {
    return this.#signIn("/v1/sessions/external", { token: idToken });
  }

  /** With the code of a backend's one-time link, which is all after its last `/`.
   * @param {string} code */
  signInByLink(code) {
    return this.#signIn("/v1/sessions/link", { code });
  }

  async signOut() {
    try {
      await this.request("DELETE", "/v1/sessions/current");
    } catch (error) {
      if (!(error instanceof Refusal && error.code === "unauthenticated")) throw error;
    }
    this.token = null;
  }

  /** @param {string} name */
  async changeName(name) {
    await this.request("PUT", path("me", "name"), { name });
  }

  /**
   * Where the site has mail, the address changes when its link is opened.
   * @param {string} email @param {string} password @param {{language?: string}} [options]
   */
  async changeEmail(email, password, { language } = {}) {
    await this.request("PUT", path("me", "email"), { email, current_password: password, language });
  }

  /** @param {string} code @returns {Promise<Api.Player>} */
  confirmEmail(code) {
    return this.#persist("POST", path("email-confirmations", "confirm"), { body: { code } });
  }

  /** Mail about games that have waited a while. It needs a confirmed address.
   * @param {boolean} wanted @param {{language?: string}} [options] */
  async setReminders(wanted, { language } = {}) {
    const route = path("me", "reminders");
    await (wanted ? this.request("PUT", route, { language }) : this.request("DELETE", route));
  }

  /** For `pagehide`: withdraws your short-clock offers, unless you are still connected in 5 s. */
  async goAway() {
    await this.#http.request("POST", path("me", "away"), { keepalive: true });
  }

  /** @param {string} rules @param {{practice?: boolean, private?: boolean, key?: string}} [options] */
  start(rules, { practice, private: isPrivate, key, ...unknown } = {}) {
    refuseOptions(unknown);
    return this.#command(path("games"), { rules, practice, private: isPrivate }, key);
  }

  /** @param {string} rules @param {string[]} opponents @param {Terms} [terms] */
  challenge(rules, opponents, terms = {}) {
    return this.#command(path("challenges"), { opponents, ...offer(rules, terms) }, terms.key);
  }

  /** @param {string} game @param {MoveOptions} [options] */
  accept(game, options) {
    return this.#move(game, "accept", {}, options);
  }

  /** @param {string} game @param {MoveOptions} [options] */
  decline(game, options) {
    return this.#move(game, "decline", {}, options);
  }

  /**
   * To send your own `key` again, send the same `entropy` with it.
   * @param {string} game @param {MoveOptions & {hold?: number[], entropy?: string}} [options]
   */
  async roll(game, { hold, entropy = randomHex(), ...options } = {}) {
    // Entropy proves nothing unless a commitment was seen before it is sent.
    let receipt = this.#receipts.get(game);
    if (this.#checkDice && this.token)
      receipt ??= this.#receiptFor(await this.#get(["games", game]));
    const committed = [...(receipt?.commitments ?? [])];
    const after = await this.#move(game, "roll", { hold, entropy }, options);
    if (!receipt) return after;
    noteRoll(receipt, after, entropy, hold);
    // A repeated key may be answered from before this client first saw the game.
    if (!committed.includes(after.commitment) && after.version > receipt.since) {
      console.warn(`Game ${after.id} got a new seed just before version ${after.version}.`);
    }
    return after;
  }

  /** @param {string} game @param {number[]} positions @param {MoveOptions} [options] */
  hold(game, positions, options) {
    return this.#move(game, "hold", { positions }, options);
  }

  /** @param {string} game @param {string} box @param {MoveOptions & {crossOff?: boolean}} [options] */
  score(game, box, { crossOff, ...options } = {}) {
    return this.#move(game, "score", { box, cross_off: crossOff }, options);
  }

  /** @param {string} game @param {MoveOptions} [options] */
  forfeit(game, options) {
    return this.#move(game, "forfeit", {}, options);
  }

  /** @param {string} game @param {MoveOptions} [options] */
  claim(game, options) {
    return this.#move(game, "claim", {}, options);
  }

  /**
   * Offers an ended game's players another, or accepts their offer. It is safe to repeat.
   * @param {string} game @param {{expiresIn?: number | null}} [options]
   */
  rematch(game, { expiresIn, ...unknown } = {}) {
    refuseOptions(unknown);
    return this.#command(path("games", game, "rematch"), { expires_in: expiresIn });
  }

  /**
   * It stands for `expiresIn` seconds, or else 30 days.
   * @param {string} rules @param {Terms} [terms] @returns {Promise<Api.Invitation>}
   */
  invite(rules, terms = {}) {
    const parts = { body: offer(rules, terms), key: terms.key || randomHex() };
    return this.#persist("POST", path("invitations"), parts);
  }

  /** @param {string} invitation @returns {Promise<Api.Invitation>} */
  invitation(invitation) {
    return this.#get(["invitations", invitation]);
  }

  /** The open ones, newest first. @returns {AsyncGenerator<Api.Invitation, void>} */
  myInvitations() {
    return this.#pages(["me", "invitations"]);
  }

  /** @param {string} invitation */
  acceptInvitation(invitation) {
    return this.#command(path("invitations", invitation, "accept"));
  }

  /** @param {string} invitation */
  async withdrawInvitation(invitation) {
    await this.request("DELETE", path("invitations", invitation));
  }

  /**
   * Tells the moderators of a player, and gives the report's id.
   * @param {string} player @param {Api.Schemas["ReportBody"]["kind"]} kind
   * @param {{game?: string, text?: string, key?: string}} [details] @returns {Promise<string>}
   */
  async report(player, kind, { game, text, key, ...unknown } = {}) {
    refuseOptions(unknown);
    const parts = { body: { player, kind, game, text }, key: key || randomHex() };
    return (await this.#persist("POST", path("reports"), parts)).id;
  }

  /**
   * Searches until there is a duel. If its signal is given, call `leaveSearch`.
   * @param {string} rules @param {number} turnSeconds @returns {Promise<Api.Game>}
   */
  async findGame(rules, turnSeconds) {
    let search = await this.search(rules, turnSeconds);
    while (!search.game) {
      if (search.status === "idle")
        throw new Refusal("not_found", "The search was left, or has lapsed. Search again.");
      await new Promise((resume) => setTimeout(resume, SEARCH_MS));
      search = await this.mySearch();
    }
    return this.#played(await this.#get(["games", search.game]));
  }

  /**
   * Joins a pool, or stays in it.
   * @param {string} rules @param {number} turnSeconds 30, 120 or 86400 @returns {Promise<Api.Search>}
   */
  search(rules, turnSeconds) {
    return this.request("PUT", path("me", "search"), { rules, turn_seconds: turnSeconds });
  }

  /** Reading it keeps it alive. @returns {Promise<Api.Search>} */
  mySearch() {
    return this.#get(["me", "search"]);
  }

  /** It is `matched` if this comes too late, and that game goes on. @returns {Promise<Api.Search>} */
  leaveSearch() {
    return this.#persist("DELETE", path("me", "search"), { keepalive: true });
  }

  /** @returns {Promise<Api.Pool[]>} */
  async pools() {
    return (await this.#get(["pools"])).items;
  }

  /**
   * Organising is not joining.
   * @param {string} name @param {string} rules @param {string} format swiss, knockout or round_robin
   * @param {number} turnSeconds @param {{rounds?: number | null, startsAt?: string | null, key?: string}} [options]
   * @returns {Promise<Api.Tournament>}
   */
  organise(name, rules, format, turnSeconds, { rounds, startsAt, key, ...unknown } = {}) {
    refuseOptions(unknown);
    const body = { name, rules, format, turn_seconds: turnSeconds, rounds, starts_at: startsAt };
    return this.#persist("POST", path("tournaments"), { body, key: key || randomHex() });
  }

  /** @param {string} tournament @returns {Promise<Api.Tournament>} */
  joinTournament(tournament) {
    return this.#persist("POST", path("tournaments", tournament, "join"), {});
  }

  /** @param {string} tournament @returns {Promise<Api.Tournament>} */
  leaveTournament(tournament) {
    return this.#persist("POST", path("tournaments", tournament, "leave"), {});
  }

  /** @param {string} tournament @returns {Promise<Api.Tournament>} */
  startTournament(tournament) {
    return this.#persist("POST", path("tournaments", tournament, "start"), {});
  }

  /** @param {string} tournament @returns {Promise<Api.Tournament>} */
  cancelTournament(tournament) {
    return this.#persist("POST", path("tournaments", tournament, "cancel"), {});
  }

  /** @param {string} tournament @returns {Promise<Api.Tournament>} */
  tournament(tournament) {
    return this.#get(["tournaments", tournament]);
  }

  /**
   * The newest first. With `game`, only the one that waits for that game.
   * @param {string} [status] @param {{game?: string}} [options]
   * @returns {AsyncGenerator<Api.TournamentSummary, void>}
   */
  tournaments(status, { game } = {}) {
    return this.#pages(["tournaments"], { status, game });
  }

  /** @param {string} tournament @param {{after?: number}} [options]
   * @returns {Promise<Api.TournamentEvent[]>} */
  async tournamentEvents(tournament, { after } = {}) {
    return (await this.#get(["tournaments", tournament, "events"], { after })).items;
  }

  /**
   * Each event once, in order, up to the tournament's last.
   * @param {string} tournament @param {Until & {after?: number}} [options]
   * @returns {AsyncGenerator<Api.TournamentEvent, void>}
   */
  async *watchTournament(tournament, { after = 0, signal = this.#persistence.signal } = {}) {
    const id = tournament.trim().toLowerCase();
    const parts = ["tournaments", id];
    if (await this.#isOverBy(parts, after, signal)) return;
    let last = after;
    for await (const event of this.#watch(
      { tournament: id },
      parts,
      () => ({ after: last }),
      signal,
    )) {
      if (event.tournament !== id || event.version !== last + 1) continue;
      last = event.version;
      yield event;
      if (["TournamentFinished", "TournamentCancelled"].includes(event.type)) return;
    }
  }

  /** A socket does not say that nothing more will come.
   * @param {string[]} parts @param {number} version @param {AbortSignal} [signal] */
  async #isOverBy(parts, version, signal) {
    if (!this.#socket || !version) return false;
    const now = await this.#getUnlessEnded(parts, {}, signal);
    return !now || (ENDED.includes(now.status) && now.version <= version);
  }

  /** @param {string} game @param {{at?: number}} [options] */
  async game(game, { at } = {}) {
    return this.#seen(await this.#get(["games", game], { at }));
  }

  /** @param {string} game @param {{after?: number}} [options] */
  async events(game, { after } = {}) {
    return (await this.#allEvents(game, after)).filter(isKnown);
  }

  /** Checks any finished game's commitments, dice and digest. @param {string} game */
  async check(game) {
    if ((await this.#get(["games", game])).status !== "finished")
      throw new Refusal("not_finished", "Only a finished game can be checked.");
    await this.#check(game);
  }

  /** An event from a later server must not stop play. @param {string} game */
  async #checkOrWarn(game) {
    try {
      await this.#check(game);
    } catch (error) {
      if (!(error instanceof UncheckedGame)) throw error;
      console.warn(error.message);
    }
  }

  /** For one that the server has said is finished. @param {string} game */
  async #check(game) {
    const events = await this.#allEvents(game);
    const last = events.at(-1);
    const id = game.trim().toLowerCase();
    const unknown = events.find((event) => !isKnown(event));
    if (unknown) {
      this.#receipts.delete(id);
      throw new UncheckedGame(id, unknown.version);
    }
    if (last?.type !== "GameFinished") {
      throw new UnfairGame(id, [{ check: "digest", version: events.length + 1 }]);
    }
    const rules = await this.#rulesOf(events);
    const receipt = this.#receipts.get(id);
    const findings = [
      ...checkGame(id, events, rules),
      ...(receipt ? checkReceipt(receipt, events) : []),
    ];
    this.#receipts.delete(id);
    if (findings.length) throw new UnfairGame(id, findings);
  }

  /** What a set scores never changes, so it is asked for once. @param {Api.Event[]} events */
  async #rulesOf(events) {
    const id = events.find((event) => "rules" in event)?.rules ?? "";
    /** @type {Api.Rules} */
    const rules = this.#ruleSets.get(id) ?? (await this.#get(["rules", id]));
    this.#ruleSets.set(id, rules);
    return rules;
  }

  /** The site's name, links and languages, and what it has switched on.
   * @returns {Promise<Api.Site>} */
  site() {
    return this.#get(["site"]);
  }

  /** The site's rule sets, retired ones too. @returns {Promise<Api.Rules[]>} */
  async rules() {
    return (await this.#get(["rules"])).items;
  }

  /** @returns {Promise<Api.Me>} */
  me() {
    return this.#get(["me"]);
  }

  /** @param {string} player @returns {Promise<Api.FullProfile>} */
  profile(player) {
    return this.#get(["players", player]);
  }

  /**
   * @param {string} rules @param {string} [period]
   * @param {Place & {at?: string | Date}} [options] with `at`, the board as it stood then
   * @returns {Promise<Api.Board>}
   */
  board(rules, period = "current", { at, ...place } = {}) {
    const time = at instanceof Date ? at.toISOString() : at;
    return this.#get(["rankings", rules, period], { ...pageAt(place), at: time });
  }

  /** @returns {Promise<Api.NamedBoardInfo[]>} */
  async namedBoards() {
    return (await this.#get(["boards"])).items;
  }

  /** @param {string} name @param {string} period @param {Place} [place]
   * @returns {Promise<Api.NamedBoard>} */
  namedBoard(name, period, place = {}) {
    return this.#get(["boards", name, period], pageAt(place));
  }

  /** @param {string} rules @param {Place} [place] @returns {Promise<Api.RatingBoard>} */
  ratings(rules, place = {}) {
    return this.#get(["ratings", rules], pageAt(place));
  }

  /** The newest change first.
   * @param {string} player @param {string} rules @returns {AsyncGenerator<Api.RatingChange, void>} */
  ratingHistory(player, rules) {
    return this.#pages(["players", player, "ratings", rules]);
  }

  /** Duels and tables to watch, the newest first. @returns {AsyncGenerator<Api.Game, void>} */
  gamesInPlay() {
    return this.#pages(["games"]);
  }

  /** The closed months that the player has won. @param {string} player */
  async titles(player) {
    return (await this.profile(player)).titles ?? [];
  }

  /** The tournaments that the player has won. @param {string} player */
  async cups(player) {
    return (await this.profile(player)).cups ?? [];
  }

  /** Closed months, the newest first.
   * @param {string} rules @returns {AsyncGenerator<Api.ClosedMonth, void>} */
  champions(rules) {
    return this.#pages(["champions", rules]);
  }

  /**
   * A page of what `watchChanges` gives. A short one is the last for now.
   * @param {string | null} [cursor] @param {{limit?: number}} [options]
   * @returns {Promise<{items: Api.Change[], next: string}>}
   */
  changes(cursor, { limit } = {}) {
    return this.#get(["changes"], { cursor, limit });
  }

  /** All that the server holds about you. @returns {Promise<Record<string, unknown>>} */
  myData() {
    return this.#get(["me", "export"]);
  }

  /** @returns {Promise<Api.Bot[]>} */
  async bots() {
    return (await this.#get(["bots"])).items;
  }

  /** @param {string} game @returns {Promise<Api.Hint>} */
  hint(game) {
    return this.#get(["games", game, "hint"]);
  }

  /** @param {string} game @returns {Promise<Api.Analysis>} */
  analysis(game) {
    return this.#get(["games", game, "analysis"]);
  }

  /** @param {"active" | "ended" | "all"} [status] @returns {AsyncGenerator<Api.Game, void>} */
  myGames(status = "active") {
    return this.#pages(["me", "games"], { status });
  }

  /**
   * Any other route, as plain JSON. A POST is not retried.
   * @param {string} method @param {string} path @param {unknown} [body] @returns {Promise<any>}
   */
  request(method, path, body) {
    const [verb, route] = [method.toUpperCase(), path.replace(/^\/?/, "/")];
    return (verb === "POST" ? this.with({ patience: 0 }) : this).#persist(verb, route, { body });
  }

  /**
   * Each event once, in order, up to the game's last.
   * @param {string} game @param {Until & {after?: number}} [options]
   * @returns {AsyncGenerator<Api.Event, void>}
   */
  async *watchGame(game, { after = 0, signal = this.#persistence.signal } = {}) {
    const id = game.trim().toLowerCase();
    if (await this.#isOverBy(["games", id], after, signal)) return;
    let last = after;
    const events = this.#watch({ game: id }, ["games", id], () => ({ after: last }), signal);
    for await (const event of events) {
      // A socket may still bring events for an earlier watch of this game.
      if (event.game !== id || event.version !== last + 1) continue;
      last = event.version;
      if (event.type === "GameFinished" && this.#receipts.has(id)) await this.#checkOrWarn(id);
      if (isKnown(event)) yield event;
      if (ENDINGS.includes(event.type)) return;
    }
  }

  /**
   * @param {string} rules @param {string} [period] @param {Until & {limit?: number}} [options]
   * @returns {AsyncGenerator<Api.Board, void>}
   */
  watchBoard(rules, period = "current", { limit, signal } = {}) {
    const board = `${asId(rules, "_")}/${asId(period, "-")}`;
    return this.#watch({ board }, ["rankings", rules, period], () => ({ limit }), signal);
  }

  /**
   * @param {string} rules @param {Until & {limit?: number}} [options]
   * @returns {AsyncGenerator<Api.RatingBoard, void>}
   */
  watchRatings(rules, { limit, signal } = {}) {
    const board = `ratings/${asId(rules, "_")}`;
    return this.#watch({ board }, ["ratings", rules], () => ({ limit }), signal);
  }

  /**
   * @param {string} name @param {string} period @param {Until & {limit?: number}} [options]
   * @returns {AsyncGenerator<Api.NamedBoard, void>}
   */
  watchNamedBoard(name, period, { limit, signal } = {}) {
    const board = `${name}/${period}`;
    return this.#watch({ board }, ["boards", name, period], () => ({ limit }), signal);
  }

  /**
   * A snapshot, then changes; and a new snapshot after each reconnection.
   * @param {Until} [options] @returns {AsyncGenerator<Api.MeChange, void>}
   */
  async *watchMe({ signal } = {}) {
    for await (const change of this.#watch({ me: true }, ["me"], () => ({}), signal)) {
      if (change.type === "game") await this.#seen(change.game);
      if (ME_CHANGES.includes(change.type)) yield change;
    }
  }

  /**
   * Each player whose name changes. Changes during a reconnection are missed.
   * @param {Until} [options] @returns {AsyncGenerator<Api.Player, void>}
   */
  watchNames({ signal } = {}) {
    return this.#watch({ names: true }, ["names"], () => ({}), signal);
  }

  /**
   * Every finished game, with the cursor to go on from. `latest` skips the past.
   * @param {string | null} [cursor] @param {Until & ResultFilters} [options]
   * @returns {AsyncGenerator<[Api.FinishedGame, string], void>}
   */
  watchResults(cursor, { rules, since, signal } = {}) {
    return this.#watchFeed("results", RESULTS, cursor, { rules, since }, signal);
  }

  /**
   * @param {string | null} [cursor] @param {Until & ResultFilters} [options]
   * @returns {AsyncGenerator<[Api.FinishedGame & {events: Api.Event[]}, string], void>}
   */
  watchResultsWithEvents(cursor, { rules, since, signal } = {}) {
    return this.#watchFeed("results", RESULTS, cursor, { rules, since, include: "events" }, signal);
  }

  /**
   * Every game, player, month and tournament, again whenever it changes, with the cursor to go on
   * from. `latest` skips the past. After `history_rewound`, begin again with no cursor.
   * @param {string | null} [cursor] @param {Until} [options]
   * @returns {AsyncGenerator<[Api.Change, string], void>}
   */
  watchChanges(cursor, { signal } = {}) {
    return this.#watchFeed("changes", CHANGES, cursor, {}, signal);
  }

  /**
   * @param {string} feed @param {string[]} types those that this client knows
   * @param {string | null | undefined} cursor @param {import("./http.js").Query} query
   */
  async *#watchFeed(feed, types, cursor, query, signal = this.#persistence.signal) {
    // Fixed now, so that a reconnection before the first item misses nothing.
    const from =
      cursor === "latest" ? (await this.#getUnlessEnded([feed], { cursor }, signal))?.next : cursor;
    if (signal?.aborted) return;
    const stream = this.#http.stream(path(feed, "stream"), { ...query, cursor: from }, signal);
    for await (const item of stream) if (types.includes(item[0].type)) yield item;
  }

  /**
   * @param {import("./socket.js").Subject} subject @param {string[]} parts its stream's path
   * @param {() => import("./http.js").Query} from @returns {AsyncGenerator<any, void>}
   */
  async *#watch(subject, parts, from, signal = this.#persistence.signal) {
    if (!this.#socket || this.#socket.isWatching(subject)) {
      for await (const [data] of this.#http.stream(path(...parts, "stream"), from(), signal))
        yield data;
      return;
    }
    for await (const frame of this.#socket.watch(subject, from, signal)) {
      if ("game" in subject && "event" in frame) yield frame.event;
      if (
        "board" in subject &&
        "watch" in frame &&
        asId(frame.watch, "-") === asId(subject.board, "-")
      )
        yield frame.board;
      if ("tournament" in subject && "tournament_event" in frame) yield frame.tournament_event;
      if ("me" in subject && "me" in frame) yield frame.me;
      if ("names" in subject && "renamed" in frame) yield frame.renamed;
    }
  }

  /** @param {string} method @param {string} route @param {Parameters<Http["request"]>[2]} parts */
  #persist(method, route, parts) {
    const attempt = () => this.#http.request(method, route, parts);
    return this.#http.closable((closed) => persist(attempt, this.#persistence, closed));
  }

  /** @param {string[]} parts @param {import("./http.js").Query} [query] */
  #get(parts, query) {
    return this.#persist("GET", path(...parts), { query });
  }

  /** For a subscription, which its signal ends quietly.
   * @param {string[]} parts @param {import("./http.js").Query} query @param {AbortSignal} [signal] */
  async #getUnlessEnded(parts, query, signal) {
    try {
      return await this.with({ signal }).#get(parts, query);
    } catch (error) {
      if (!signal?.aborted) throw error;
    }
  }

  /** @param {string[]} parts @param {import("./http.js").Query} [query] */
  async *#pages(parts, query) {
    for (let cursor = ""; cursor !== null; ) {
      const page = await this.#get(parts, { ...query, limit: 100, cursor });
      yield* page.items;
      cursor = page.next;
    }
  }

  /** @param {string} game @param {number} [after] @returns {Promise<Api.Event[]>} */
  async #allEvents(game, after) {
    return (await this.#get(["games", game, "events"], { after })).items;
  }

  /** @param {string} route @param {object} [body] @returns {Promise<Api.Player>} */
  async #signIn(route, body) {
    const { token, player } = await this.#persist("POST", route, { body });
    this.token = token;
    return player;
  }

  /** @param {string} game @param {string} verb @param {object} fields @param {MoveOptions} [options] */
  #move(game, verb, fields, { expectedVersion, key, ...unknown } = {}) {
    refuseOptions(unknown);
    const body = { ...fields, expected_version: expectedVersion };
    return this.#command(path("games", game, verb), body, key);
  }

  /** @param {string} route @param {object} [body] @param {string} [key] */
  async #command(route, body, key) {
    if (!this.token) throw new Refusal("unauthenticated", "Call joinAsGuest or signIn first.");
    return this.#played(await this.#persist("POST", route, { body, key: key || randomHex() }));
  }

  /** @param {Api.Game} game */
  #played(game) {
    if (this.#checkDice) this.#receiptFor(game);
    return this.#seen(game);
  }

  /** @param {Api.Game} game */
  #receiptFor({ id, version, commitment }) {
    const receipt = this.#receipts.get(id) ?? { commitments: [], throws: [], since: version };
    if (!receipt.commitments.includes(commitment)) receipt.commitments.push(commitment);
    this.#receipts.set(id, receipt);
    const [oldest = ""] = this.#receipts.keys();
    if (this.#receipts.size > RECEIPTS_KEPT) this.#receipts.delete(oldest);
    return receipt;
  }

  /** @param {Api.Game} game */
  async #seen(game) {
    if (!this.#receipts.has(game.id)) return game;
    if (game.status === "finished") await this.#checkOrWarn(game.id);
    else if (game.status === "declined") this.#receipts.delete(game.id);
    else this.#receiptFor(game);
    return game;
  }
}

/** As the server reads it. @param {string} typed @param {string} joint */
const asId = (typed, joint) =>
  typed
    .normalize("NFKC")
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, joint);

/** @param {Place} place */
const pageAt = ({ limit, cursor, around, fromRank, players }) => ({
  limit,
  cursor,
  around,
  from_rank: fromRank,
  players: players && String(players),
});

/** With no scheme it is HTTPS, except on this device. @param {string} typed */
function baseOf(typed) {
  const text = typed.trim().replace(/\/+$/, "");
  const scheme = /^(localhost|127(\.\d+){3}|\[::1\])(:\d+)?(\/|$)/i.test(text) ? "http" : "https";
  try {
    const whole = text.includes("://") ? text : `${scheme}://${text}`;
    const { protocol, origin, pathname } = new URL(whole);
    if (["http:", "https:"].includes(protocol)) return origin + pathname.replace(/\/$/, "");
  } catch {}
  throw new TypeError(`Expected a URL such as http://127.0.0.1:8000, found "${typed}".`);
}

/** @param {string[]} parts */
function path(...parts) {
  for (const part of parts)
    if (typeof part !== "string") throw new TypeError(`Expected an id, found ${typeof part}.`);
  return `/v1/${parts.map(encodeURIComponent).join("/")}`;
}

/** A command that ignored a misspelled option could not be taken back. @param {object} unknown */
function refuseOptions(unknown) {
  const [name] = Object.keys(unknown);
  if (name) throw new TypeError(`There is no option "${name}". Options are named in camel case.`);
}

/** @param {string} rules @param {Terms} terms */
function offer(rules, { private: isPrivate, key: _, ...terms }) {
  const { practice, turnSeconds, expiresIn, autoClaim, rated, ...unknown } = terms;
  refuseOptions(unknown);
  return {
    rules,
    practice,
    turn_seconds: turnSeconds,
    expires_in: expiresIn,
    auto_claim: autoClaim,
    private: isPrivate,
    rated,
  };
}

/** 32 hex digits. Unlike `randomUUID`, this works on plain HTTP too. */
export const randomHex = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
