"""Keeps a topic for as long as anyone follows it, and passes signals on to it."""

from collections.abc import Callable
from contextlib import aclosing
from functools import partial
from typing import Any, TypeVar

from fivefold.engine.projections import EVERYTHING
from fivefold.features.games import signals
from fivefold.store.opening import Store
from fivefold_gateway.live.board import BoardTopic, Watched
from fivefold_gateway.live.feeds import ChangesTopic, ResultsTopic
from fivefold_gateway.live.game import GameTopic
from fivefold_gateway.live.me import MeTopic
from fivefold_gateway.live.names import NamesTopic
from fivefold_gateway.live.topic import Messages, Topic
from fivefold_gateway.live.tournament import TournamentTopic
from fivefold_gateway.reads.changes import Bookmark, Changes
from fivefold_gateway.reads.logs import Positions
from fivefold_gateway.reads.results import Wanted

Key = TypeVar("Key")
T = TypeVar("T", bound=Topic)


class Hub:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._games: dict[str, GameTopic] = {}
        self._tournaments: dict[str, TournamentTopic] = {}
        self._boards: dict[tuple[str, int], BoardTopic] = {}
        self.watched = Watched(store)
        self._players: dict[str, MeTopic] = {}
        self._results: dict[Wanted, ResultsTopic] = {}
        self._changes: dict[None, ChangesTopic] = {}
        self._names: dict[None, NamesTopic] = {}

    @property
    def topics(self) -> list[Topic]:
        kinds: tuple[dict[Any, Any], ...] = (
            self._games,
            self._tournaments,
            self._boards,
            self._players,
            self._results,
            self._changes,
            self._names,
        )
        return [topic for topics in kinds for topic in topics.values()]

    def game(self, game: str, after: int) -> Messages:
        return _follow(
            self._games, game, lambda: GameTopic(self._store, game), lambda t: t.follow(after)
        )

    def tournament(self, tournament: str, after: int) -> Messages:
        make = partial(TournamentTopic, self._store, tournament)
        return _follow(self._tournaments, tournament, make, lambda t: t.follow(after))

    def board(self, name: str, limit: int) -> Messages:
        key = (name, limit)
        return _follow(
            self._boards,
            key,
            lambda: BoardTopic(self._store, self.watched, name, limit),
            BoardTopic.follow,
        )

    def me(self, player: str) -> Messages:
        return _follow(
            self._players,
            player,
            lambda: MeTopic(self._store, player),
            MeTopic.follow,
        )

    def results(self, positions: Positions, wanted: Wanted) -> Messages:
        return _follow(
            self._results,
            wanted,
            lambda: ResultsTopic(self._store, wanted),
            lambda t: t.follow(positions),
        )

    def changes(self, changes: Changes, start: Bookmark) -> Messages:
        return _follow(
            self._changes, None, lambda: ChangesTopic(changes), lambda t: t.follow(start)
        )

    def names(self) -> Messages:
        return _follow(self._names, None, lambda: NamesTopic(self._store), NamesTopic.follow)

    def moved(self, signal: bytes) -> None:
        moves = signals.decode_moves(signal)
        for game in self._games.keys() & moves.games:
            self._games[game].poke()
        self._touch(moves.turns, inbox=False)
        if moves.finished:
            _poke(*self._results.values(), *self._changes.values())

    def tournament_changed(self, signal: bytes) -> None:
        if topic := self._tournaments.get(signal.decode()):
            topic.poke()

    def board_changed(self, signal: bytes) -> None:
        if signal == EVERYTHING:
            self.catch_up()
        for topic in self.watched.showing(signal.decode()):
            topic.poke()

    def lists_changed(self, signal: bytes) -> None:
        self._touch(signals.decode_seated(signal), inbox=True)

    def account_changed(self, player: str) -> None:
        if topic := self._players.get(player):
            topic.touch(inbox=True)
        _poke(*self._names.values(), *self._changes.values())

    def catch_up(self) -> None:
        for topic in self.topics:
            topic.catch_up()

    def _touch(self, games: signals.Seated, inbox: bool) -> None:
        for game, players in games:
            for player in players:
                if topic := self._players.get(player):
                    topic.touch(game, inbox=inbox)


def _poke(*topics: Topic) -> None:
    for topic in topics:
        topic.poke()


async def _follow(
    topics: dict[Key, T], key: Key, make: Callable[[], T], follow: Callable[[T], Messages]
) -> Messages:
    topic = topics[key] = topics.get(key) or make()
    topic.followers += 1
    try:
        async with aclosing(follow(topic)) as messages:
            async for some in messages:
                yield some
    finally:
        topic.followers -= 1
        if not topic.followers:
            topics.pop(key).close()
