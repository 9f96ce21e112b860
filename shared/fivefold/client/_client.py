"""The client's public methods."""

import asyncio
import re
import secrets
import warnings
from collections.abc import AsyncGenerator, Callable, Iterable, Sequence
from contextlib import aclosing
from datetime import datetime
from typing import Any, Literal, Self, TypeVar
from urllib.parse import parse_qsl, quote, urlsplit

import msgspec

from fivefold.api import coach, views
from fivefold.api.changes import Change
from fivefold.api.events import Ending, Event, FinishedGame, GameFinished, Opening
from fivefold.api.operators import ClosedMonth
from fivefold.api.problems import Refusal
from fivefold.api.reports import ReportReceipt
from fivefold.api.tournaments import (
    Tournament,
    TournamentCancelled,
    TournamentEvent,
    TournamentFinished,
    TournamentSummary,
)
from fivefold.api.views import Board, Game, Invitation, MeChange
from fivefold.client._http import Http
from fivefold.client._known import Known, RawEvents, RawItems
from fivefold.client._retry import persist
from fivefold.client._socket import Socket
from fivefold.client._witness import UncheckedGame, UnfairGame, UnprovenThrow, Witness
from fivefold.features.games.check import Finding, check_finished
from fivefold.rules import RULES, RulesError, RuleSet

T = TypeVar("T")
_RawPage = views.Page[msgspec.Raw]

_THIS_HOST = re.compile(r"(localhost|127(\.\d+){3}|\[::1])(:\d+)?(/|$)", re.IGNORECASE)
_SEARCH_SECONDS = 0.5
_GAMES_WITNESSED = 10_000
_CHANGE: Known[Change] = Known(Change)
_EVENT: Known[Event] = Known(Event)
_ME_CHANGE: Known[MeChange] = Known(MeChange)
_RESULT: Known[FinishedGame] = Known(FinishedGame)
_TOURNAMENT_EVENT: Known[TournamentEvent] = Known(TournamentEvent)


class Client:
    """One player's connection to a gateway, or with no token a spectator's.

    Calls are retried for `patience` seconds, each command under one idempotency key. With
    `check_dice`, a game that this client played in is checked when it is seen to finish, and
    `UnfairGame` is raised if it fails.
    """

    def __init__(
        self, url: str, token: str | None = None, *, patience: float = 60, check_dice: bool = True
    ) -> None:
        scheme, found, rest = url.strip().rstrip("/").rpartition("://")
        if not found:
            scheme = "http" if _THIS_HOST.match(rest) else "https"
        self.url = f"{scheme.lower()}://{rest}"
        parts = urlsplit(self.url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError(f"Expected a URL such as http://127.0.0.1:8000, found {url!r}.")
        self._patience = patience
        self._check_dice = check_dice
        self._http = Http(self.url, token.strip() if token else None)
        self._socket = Socket(self.url)
        self._witnesses: dict[str, Witness] = {}

    @property
    def token(self) -> str | None:
        return self._http.token

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._socket.close()
        await self._http.close()

    # Signing in

    async def join_as_guest(self) -> views.Player:
        return await self._sign_in("/v1/guests", None)

    async def sign_in(self, login: str, password: str) -> views.Player:
        return await self._sign_in("/v1/sessions", {"login": login, "password": password})

    async def sign_in_external(self, id_token: str) -> views.Player:
        """With an OpenID Connect ID token. A guest who is new there keeps their games."""
        return await self._sign_in("/v1/sessions/external", {"token": id_token})

    async def sign_in_by_link(self, code: str) -> views.Player:
        """With the code of a backend's one-time link, which is all after its last `/`."""
        return await self._sign_in("/v1/sessions/link", {"code": code})

    async def sign_out(self) -> None:
        try:
            await self.request("DELETE", "/v1/sessions/current")
        except Refusal as refusal:
            if refusal.code != "unauthenticated":
                raise
        self._http.token = None

    # Your account

    async def change_name(self, name: str) -> None:
        await self.request("PUT", _path("me", "name"), {"name": name})

    async def change_email(self, email: str, password: str, *, language: str = "en") -> None:
        """Where the site has mail, the address changes when its link is opened."""
        body = {"email": email, "current_password": password, "language": language}
        await self.request("PUT", _path("me", "email"), body)

    async def confirm_email(self, code: str) -> views.Player:
        path = _path("email-confirmations", "confirm")
        return await self._post(views.Player, path, {"code": code})

    async def set_reminders(self, wanted: bool, *, language: str = "en") -> None:
        """Mail about games that have waited a while. It needs a confirmed address."""
        method, body = ("PUT", {"language": language}) if wanted else ("DELETE", None)
        await self.request(method, _path("me", "reminders"), body)

    async def go_away(self) -> None:
        """Withdraws your offers that have a short clock, unless you are connected in 5 seconds."""
        await self.request("POST", _path("me", "away"))

    # Commands. Each gives the game as it stood after the command.

    async def start(
        self, rules: str, *, practice: bool = False, private: bool = False, key: str | None = None
    ) -> Game:
        return await self._command("start", key, rules=rules, practice=practice, **_chosen(private))

    async def challenge(
        self,
        rules: str,
        opponents: Sequence[str],
        *,
        turn_seconds: int | None = None,
        practice: bool = False,
        expires_in: int | None = None,
        auto_claim: bool = False,
        private: bool = False,
        rated: bool = True,
        key: str | None = None,
    ) -> Game:
        """With `expires_in`, it is withdrawn if play has not begun within that many seconds."""
        terms = {"rules": rules, "turn_seconds": turn_seconds, "practice": practice}
        # None is left out, for a server that is older than this client.
        offer = {"expires_in": expires_in, "auto_claim": auto_claim or None}
        offer |= _chosen(private, rated)
        return await self._command("challenge", key, opponents=opponents, **terms, **offer)

    async def accept(
        self, game: str, *, expected_version: int | None = None, key: str | None = None
    ) -> Game:
        return await self._command("accept", key, game=game, expected_version=expected_version)

    async def decline(
        self, game: str, *, expected_version: int | None = None, key: str | None = None
    ) -> Game:
        return await self._command("decline", key, game=game, expected_version=expected_version)

    async def roll(
        self,
        game: str,
        hold: Iterable[int] | None = None,
        *,
        entropy: str | None = None,
        expected_version: int | None = None,
        key: str | None = None,
    ) -> Game:
        """To send your own `key` again, send the same `entropy` with it."""
        entropy = secrets.token_hex(16) if entropy is None else entropy
        held = None if hold is None else list(hold)
        committed = await self._commitments(game)
        after = await self._command(
            "roll", key, game=game, entropy=entropy, hold=held, expected_version=expected_version
        )
        if witness := self._witnesses.get(after.id):
            witness.saw_roll(after, entropy, held)
            # A repeated key may be answered from before this client first saw the game.
            if after.commitment not in committed and after.version > witness.first_version:
                text = f"Game {after.id} got a new seed just before version {after.version}."
                warnings.warn(UnprovenThrow(text), stacklevel=2)
        return after

    async def hold(
        self,
        game: str,
        positions: Iterable[int],
        *,
        expected_version: int | None = None,
        key: str | None = None,
    ) -> Game:
        return await self._command(
            "hold", key, game=game, positions=list(positions), expected_version=expected_version
        )

    async def score(
        self,
        game: str,
        box: str,
        *,
        cross_off: bool = False,
        expected_version: int | None = None,
        key: str | None = None,
    ) -> Game:
        return await self._command(
            "score", key, game=game, box=box, cross_off=cross_off, expected_version=expected_version
        )

    async def forfeit(
        self, game: str, *, expected_version: int | None = None, key: str | None = None
    ) -> Game:
        return await self._command("forfeit", key, game=game, expected_version=expected_version)

    async def claim(
        self, game: str, *, expected_version: int | None = None, key: str | None = None
    ) -> Game:
        return await self._command("claim", key, game=game, expected_version=expected_version)

    async def rematch(self, game: str, *, expires_in: int | None = None) -> Game:
        """Offers an ended game's players another, or accepts their offer. It is safe to repeat."""
        path = _path("games", game, "rematch")
        return await self._played(await self._post(Game, path, {"expires_in": expires_in}))

    # Invitations: a duel for whoever has the id.

    async def invite(
        self,
        rules: str,
        *,
        turn_seconds: int | None = None,
        practice: bool = False,
        expires_in: int | None = None,
        auto_claim: bool = False,
        private: bool = False,
        rated: bool = True,
        key: str | None = None,
    ) -> Invitation:
        """It stands for `expires_in` seconds, or else 30 days."""
        terms = {"rules": rules, "turn_seconds": turn_seconds, "practice": practice}
        body = terms | {"expires_in": expires_in} | ({"auto_claim": True} if auto_claim else {})
        body |= _chosen(private, rated)
        return await self._post(Invitation, _path("invitations"), body, key or _new_key())

    async def invitation(self, invitation: str) -> Invitation:
        """Its `game` is set once it is accepted. If withdrawn or expired, it is `not_found`."""
        return await self._get(Invitation, _path("invitations", invitation))

    async def my_invitations(self) -> AsyncGenerator[Invitation, None]:
        """The open ones, newest first."""
        async for invitation in self._pages(Invitation, _path("me", "invitations")):
            yield invitation

    async def accept_invitation(self, invitation: str) -> Game:
        """The duel as it stood when it began. It is safe to repeat."""
        path = _path("invitations", invitation, "accept")
        return await self._played(await self._post(Game, path))

    async def withdraw_invitation(self, invitation: str) -> None:
        """It is safe to repeat. Once the invitation is accepted, it is `not_challenged`."""
        await self.request("DELETE", _path("invitations", invitation))

    # Reports

    async def report(
        self,
        player: str,
        kind: str,
        *,
        game: str | None = None,
        text: str | None = None,
        key: str | None = None,
    ) -> str:
        """Tells the moderators of `cheating`, a `name` or `other`, and gives the report's id."""
        body = {"player": player, "kind": kind, "game": game, "text": text}
        return (await self._post(ReportReceipt, _path("reports"), body, key or _new_key())).id

    # Playing anybody

    async def find_game(self, rules: str, turn_seconds: int) -> Game:
        """Searches until there is a duel. If it is cancelled, call `leave_search`."""
        search = await self.search(rules, turn_seconds)
        while not search.game:
            if search.status == "idle":
                raise Refusal("not_found", "The search was left, or has lapsed. Search again.")
            await asyncio.sleep(_SEARCH_SECONDS)
            search = await self.my_search()
        return await self._played(await self._get(Game, _path("games", search.game)))

    async def search(self, rules: str, turn_seconds: int) -> views.Search:
        """Joins a pool, or stays in it. `turn_seconds` is 30, 120 or 86400."""
        body = {"rules": rules, "turn_seconds": turn_seconds}
        return msgspec.convert(await self.request("PUT", _path("me", "search"), body), views.Search)

    async def my_search(self) -> views.Search:
        """Reading it keeps it alive."""
        return await self._get(views.Search, _path("me", "search"))

    async def leave_search(self) -> views.Search:
        """It is `matched` if this comes too late, and that game goes on."""
        return msgspec.convert(await self.request("DELETE", _path("me", "search")), views.Search)

    async def pools(self) -> list[views.Pool]:
        return (await self._get(views.Page[views.Pool], _path("pools"))).items

    # Tournaments. Each call gives the tournament as it then stands.

    async def organise(
        self,
        name: str,
        rules: str,
        format: str,
        turn_seconds: int,
        *,
        rounds: int | None = None,
        starts_at: datetime | str | None = None,
        key: str | None = None,
    ) -> Tournament:
        """`format` is `swiss`, `knockout` or `round_robin`. Organising is not joining."""
        terms = {"name": name, "rules": rules, "format": format, "turn_seconds": turn_seconds}
        when = starts_at.astimezone().isoformat() if isinstance(starts_at, datetime) else starts_at
        body = terms | {"rounds": rounds, "starts_at": when}
        return await self._post(Tournament, _path("tournaments"), body, key or _new_key())

    async def join_tournament(self, tournament: str) -> Tournament:
        return await self._post(Tournament, _path("tournaments", tournament, "join"))

    async def leave_tournament(self, tournament: str) -> Tournament:
        return await self._post(Tournament, _path("tournaments", tournament, "leave"))

    async def start_tournament(self, tournament: str) -> Tournament:
        return await self._post(Tournament, _path("tournaments", tournament, "start"))

    async def cancel_tournament(self, tournament: str) -> Tournament:
        return await self._post(Tournament, _path("tournaments", tournament, "cancel"))

    async def tournament(self, tournament: str) -> Tournament:
        return await self._get(Tournament, _path("tournaments", tournament))

    async def tournaments(
        self, status: str | None = None, *, game: str | None = None
    ) -> AsyncGenerator[TournamentSummary, None]:
        """The newest first. With `game`, only the one that waits for that game."""
        path = _path("tournaments")
        async for one in self._pages(TournamentSummary, path, status=status, game=game):
            yield one

    async def tournament_events(self, tournament: str, *, after: int = 0) -> list[TournamentEvent]:
        page = await self._get(RawItems, _path("tournaments", tournament, "events"), after=after)
        return list(filter(None, map(_TOURNAMENT_EVENT.decode, page.items)))

    async def watch_tournament(
        self, tournament: str, *, after: int = 0
    ) -> AsyncGenerator[TournamentEvent, None]:
        """Each event once, in order, up to the tournament's last."""
        path = _path("tournaments", tournament, "stream")
        async with aclosing(self._http.stream(path, {"after": after})) as stream:
            async for _, data in stream:
                if event := _TOURNAMENT_EVENT.decode(data):
                    yield event
                if isinstance(event, TournamentFinished | TournamentCancelled):
                    return

    # Reads

    async def game(self, game: str, *, at: int | None = None) -> Game:
        return await self._seen(await self._get(Game, _path("games", game), at=at))

    async def events(self, game: str, *, after: int = 0) -> list[Event]:
        return [event for event in await self._events(game, after) if event]

    async def check(self, game: str) -> None:
        """Checks any finished game's moves, dice and digest.

        Raises `UnfairGame`, or `UncheckedGame` if it cannot tell.
        """
        found = await self._events(game, 0)
        events, witness = [event for event in found if event], self._witnesses.pop(game, None)
        # Passing it in silence would let a server switch the check off by inventing an event.
        if None in found:
            raise UncheckedGame(game, found.index(None) + 1)
        known = await self._rules_of(game, events[0]) if events else {}
        findings = witness.check(events, known) if witness else check_finished(game, events, known)
        if findings:
            raise UnfairGame(findings)

    async def site(self) -> views.Site:
        """The site's name, links and languages, and what it has switched on."""
        return await self._get(views.Site, _path("site"))

    async def rules(self) -> list[views.Rules]:
        """The site's rule sets, retired ones too."""
        return (await self._get(views.Page[views.Rules], _path("rules"))).items

    async def rule_set(self, rules: str) -> RuleSet:
        """Returns a set that scores dice. The site is asked only for one that is not shipped."""
        return RULES.get(rules) or (await self._get(views.Rules, _path("rules", rules))).rule_set()

    async def me(self) -> views.Me:
        return await self._get(views.Me, _path("me"))

    async def profile(self, player: str) -> views.Profile:
        return await self._get(views.Profile, _path("players", player))

    async def titles(self, player: str) -> list[views.Title]:
        """The closed months that the player has won."""
        return (await self._get(views.FullProfile, _path("players", player))).titles

    async def cups(self, player: str) -> list[views.Cup]:
        """The tournaments that the player has won."""
        return (await self._get(views.FullProfile, _path("players", player))).cups

    async def board(
        self,
        rules: str,
        period: str = "current",
        *,
        limit: int = 20,
        cursor: str | None = None,
        around: str | None = None,
        from_rank: int | None = None,
        players: Iterable[str] | None = None,
        at: str | datetime | None = None,
    ) -> Board:
        """With `at`, the board of the games that had finished by then. With no offset it is UTC."""
        path = _path("rankings", rules, period)
        place = {
            "cursor": cursor,
            "around": around,
            "from_rank": from_rank,
            "players": _ids(players),
        }
        return await self._get(Board, path, limit=limit, at=str(at) if at else None, **place)

    async def named_boards(self) -> list[views.NamedBoardInfo]:
        return (await self._get(views.Page[views.NamedBoardInfo], _path("boards"))).items

    async def named_board(
        self,
        name: str,
        period: str,
        *,
        limit: int = 20,
        cursor: str | None = None,
        around: str | None = None,
        from_rank: int | None = None,
        players: Iterable[str] | None = None,
    ) -> views.NamedBoard:
        path = _path("boards", name, period)
        place = {
            "cursor": cursor,
            "around": around,
            "from_rank": from_rank,
            "players": _ids(players),
        }
        return await self._get(views.NamedBoard, path, limit=limit, **place)

    async def ratings(
        self,
        rules: str,
        *,
        limit: int = 20,
        cursor: str | None = None,
        around: str | None = None,
        from_rank: int | None = None,
        players: Iterable[str] | None = None,
    ) -> views.RatingBoard:
        place = {
            "cursor": cursor,
            "around": around,
            "from_rank": from_rank,
            "players": _ids(players),
        }
        return await self._get(views.RatingBoard, _path("ratings", rules), limit=limit, **place)

    async def rating_history(
        self, player: str, rules: str
    ) -> AsyncGenerator[views.RatingChange, None]:
        """The newest change first."""
        async for one in self._pages(
            views.RatingChange, _path("players", player, "ratings", rules)
        ):
            yield one

    async def games_in_play(self) -> AsyncGenerator[Game, None]:
        """Duels and tables to watch, the newest first."""
        async for game in self._pages(Game, _path("games")):
            yield game

    async def champions(self, rules: str) -> AsyncGenerator[ClosedMonth, None]:
        """Closed months, the newest first."""
        async for month in self._pages(ClosedMonth, _path("champions", rules)):
            yield month

    async def changes(self, cursor: str | None = None, *, limit: int = 100) -> views.Page[Change]:
        """A page of what `watch_changes` gives. A short one is the last for now."""
        known: list[Change] = []
        while True:
            wanted = limit - len(known)
            page = await self._get(_RawPage, _path("changes"), cursor=cursor, limit=wanted)
            known += filter(None, map(_CHANGE.decode, page.items))
            if len(page.items) < wanted or len(known) == limit:
                return views.Page(known, page.next)
            cursor = page.next

    async def my_data(self) -> Any:
        """All that the server holds about you, as plain JSON."""
        return await self.request("GET", _path("me", "export"))

    async def bots(self) -> list[coach.Bot]:
        return (await self._get(coach.Bots, _path("bots"))).items

    async def hint(self, game: str) -> coach.Hint:
        return await self._get(coach.Hint, _path("games", game, "hint"))

    async def analysis(self, game: str) -> coach.Analysis:
        return await self._get(coach.Analysis, _path("games", game, "analysis"))

    async def my_games(
        self, status: Literal["active", "ended", "all"] = "active"
    ) -> AsyncGenerator[Game, None]:
        async for game in self._pages(Game, _path("me", "games"), status=status):
            yield game

    async def request(self, method: str, path: str, body: Any = None) -> Any:
        """Any other route, as plain JSON. Only GET, PUT and DELETE are retried."""
        patience = 0 if method.upper() == "POST" else self._patience
        path, _, query = path.partition("?")
        params = dict(parse_qsl(query))
        reply = await persist(lambda: self._http.request(method, path, params, body), patience)
        return msgspec.json.decode(reply) if reply else None

    # Subscriptions. They reconnect and resume by themselves, for as long as it takes.

    async def watch_game(self, game: str, *, after: int = 0) -> AsyncGenerator[Event, None]:
        """Each event once, in order, up to the game's last."""
        path = _path("games", game, "stream")
        async with aclosing(self._http.stream(path, {"after": after})) as stream:
            async for _, data in stream:
                if not (event := _EVENT.decode(data)):
                    continue
                if isinstance(event, GameFinished) and event.game in self._witnesses:
                    await self._check_or_warn(event.game)
                yield event
                if isinstance(event, Ending):
                    return

    def watch_board(
        self, rules: str, period: str = "current", *, limit: int = 20
    ) -> AsyncGenerator[Board, None]:
        return self._watch(Board, _path("rankings", rules, period, "stream"), limit=limit)

    def watch_ratings(
        self, rules: str, *, limit: int = 20
    ) -> AsyncGenerator[views.RatingBoard, None]:
        return self._watch(views.RatingBoard, _path("ratings", rules, "stream"), limit=limit)

    def watch_named_board(
        self, name: str, period: str, *, limit: int = 20
    ) -> AsyncGenerator[views.NamedBoard, None]:
        return self._watch(views.NamedBoard, _path("boards", name, period, "stream"), limit=limit)

    async def watch_me(self) -> AsyncGenerator[MeChange, None]:
        """A snapshot, then changes; and a new snapshot after each reconnection."""
        async with aclosing(self._http.stream(_path("me", "stream"), {})) as stream:
            async for _, data in stream:
                if not (change := _ME_CHANGE.decode(data)):
                    continue
                if isinstance(change, views.MeGame):
                    await self._seen(change.game)
                yield change

    def watch_names(self) -> AsyncGenerator[views.Player, None]:
        """Each player whose name changes. Changes during a reconnection are missed."""
        return self._watch(views.Player, _path("names", "stream"))

    def watch_results(
        self, cursor: str | None = None, *, rules: str | None = None, since: str | None = None
    ) -> AsyncGenerator[tuple[FinishedGame, str], None]:
        """Every finished game, with the cursor to go on from. `latest` skips the past."""
        return self._watch_feed("results", _RESULT.decode, cursor, rules=rules, since=since)

    def watch_results_with_events(
        self, cursor: str | None = None, *, rules: str | None = None, since: str | None = None
    ) -> AsyncGenerator[tuple[FinishedGame, str], None]:
        return self._watch_feed(
            "results", _whole_game, cursor, rules=rules, since=since, include="events"
        )

    def watch_changes(self, cursor: str | None = None) -> AsyncGenerator[tuple[Change, str], None]:
        """Every game, player, month and tournament, again whenever it changes, with its cursor.

        `latest` skips the past. After the refusal `history_rewound`, begin again with no cursor.
        """
        return self._watch_feed("changes", _CHANGE.decode, cursor)

    async def _watch_feed(
        self, feed: str, decode: Callable[[str], T | None], cursor: str | None, **query: str | None
    ) -> AsyncGenerator[tuple[T, str], None]:
        if cursor == "latest":
            # Fixed now, so that a reconnection before the first item misses nothing.
            cursor = (await self._get(_RawPage, _path(feed), cursor=cursor)).next
        path = _path(feed, "stream")
        async with aclosing(self._http.stream(path, {"cursor": cursor, **query})) as stream:
            async for place, data in stream:
                if item := decode(data):
                    yield item, place

    async def _watch(self, kind: type[T], path: str, **query: int) -> AsyncGenerator[T, None]:
        async with aclosing(self._http.stream(path, query)) as stream:
            async for _, data in stream:
                yield msgspec.json.decode(data, type=kind)

    async def _events(self, game: str, after: int) -> list[Event | None]:
        page = await self._get(RawItems, _path("games", game, "events"), after=after)
        return list(map(_EVENT.decode, page.items))

    async def _sign_in(self, path: str, body: Any) -> views.Player:
        session = await self._post(views.Session, path, body)
        self._http.token = session.token
        return session.player

    async def _get(self, kind: type[T], path: str, **query: str | int | None) -> T:
        reply = await persist(lambda: self._http.request("GET", path, query), self._patience)
        return msgspec.json.decode(reply, type=kind)

    async def _pages(
        self, kind: type[T], path: str, **query: str | None
    ) -> AsyncGenerator[T, None]:
        cursor: str | None = ""
        page_type: Any = views.Page[kind]  # type: ignore[valid-type]
        while cursor is not None:
            page = await self._get(page_type, path, limit=100, cursor=cursor, **query)
            for item in page.items:
                yield item
            cursor = page.next

    async def _post(self, kind: type[T], path: str, body: Any = None, key: str | None = None) -> T:
        """Only for what is safe to repeat."""
        reply = await persist(
            lambda: self._http.request("POST", path, {}, body, key), self._patience
        )
        return msgspec.json.decode(reply, type=kind)

    async def _command(self, kind: str, key: str | None, **fields: object) -> Game:
        if not (token := self.token):
            raise Refusal("unauthenticated", "Call join_as_guest or sign_in first.")
        frame = {name: value for name, value in fields.items() if value is not None}
        frame |= {"type": kind, "key": key or _new_key()}
        game = (await persist(lambda: self._socket.ask(token, frame), self._patience)).game
        assert game, "a command's reply has its game"
        return await self._played(game)

    async def _played(self, game: Game) -> Game:
        if self._check_dice:
            self._witness(game)
        return await self._seen(game)

    async def _commitments(self, game: str) -> set[str]:
        """Those seen so far. Entropy proves nothing unless one was seen before it is sent."""
        if not (self._check_dice and self.token):
            return set()
        if not (witness := self._witnesses.get(game)):
            witness = self._witness(await self._get(Game, _path("games", game)))
        return witness.commitments

    def _witness(self, game: Game) -> Witness:
        if game.id not in self._witnesses:
            self._witnesses[game.id] = Witness(game)
            if len(self._witnesses) > _GAMES_WITNESSED:
                del self._witnesses[next(iter(self._witnesses))]
        return self._witnesses[game.id]

    async def _rules_of(self, game: str, first: Event) -> dict[str, RuleSet]:
        try:
            if isinstance(first, Opening):
                return {first.rules: await self.rule_set(first.rules)}
        except RulesError as error:
            raise UnfairGame([Finding(game, 1, "rules", "a sound rule set", str(error))]) from None
        except Refusal as refusal:
            # With no such set, the check itself says what is wrong.
            if refusal.code != "not_found":
                raise
        return {}

    async def _check_or_warn(self, game: str) -> None:
        try:
            await self.check(game)
        except UncheckedGame as unchecked:
            warnings.warn(unchecked, stacklevel=2)

    async def _seen(self, game: Game) -> Game:
        if game.status == "finished" and game.id in self._witnesses:
            await self._check_or_warn(game.id)
        elif game.status == "declined":
            self._witnesses.pop(game.id, None)
        elif witness := self._witnesses.get(game.id):
            witness.saw(game)
        return game


def _whole_game(data: str) -> FinishedGame | None:
    """Leaves out events of unknown types, as `events` does."""
    fields = msgspec.json.decode(data, type=dict[str, msgspec.Raw])
    if not (result := _RESULT.decode(msgspec.Raw(msgspec.json.encode(fields | {"events": []})))):
        return None
    events = map(_EVENT.decode, msgspec.json.decode(data, type=RawEvents).events)
    return msgspec.structs.replace(result, events=tuple(filter(None, events)))


def _ids(players: Iterable[str] | None) -> str | None:
    return players if players is None or isinstance(players, str) else ",".join(players)


def _chosen(private: bool, rated: bool = True) -> dict[str, Any]:
    """Defaults are left out, for a server that is older than this client."""
    return ({"private": True} if private else {}) | ({} if rated else {"rated": False})


def _new_key() -> str:
    return secrets.token_hex(12)


def _path(*parts: str) -> str:
    return "/v1/" + "/".join(quote(part, safe="") for part in parts)
