"""Puts real games in a store with no service running: the real `decide`, books and commit."""

import asyncio
import dataclasses
import itertools
import secrets
from contextlib import AsyncExitStack

from fivefold import declared, dice, ids, times
from fivefold.api.problems import Refusal
from fivefold.engine import archiver, projections, queue
from fivefold.engine.batch import Batch
from fivefold.engine.cache import Cache
from fivefold.engine.commit import Conflict, Fence, commit, read_fence
from fivefold.engine.idempotency import idempotency_hash, new_key
from fivefold.engine.plain import PlainAggregate
from fivefold.engine.queue import CommandBatch, QueuedCommand
from fivefold.features.boards.rows import read_page
from fivefold.features.games.aggregate import Games
from fivefold.features.games.commands import Accept, Hold, Roll, Score, Start
from fivefold.features.invitations.history import INVITATION
from fivefold.features.players import accounts
from fivefold.features.players.account import Account
from fivefold.features.players.credentials import new_secret
from fivefold.features.players.profiles import read_stats
from fivefold.features.ratings import rater
from fivefold.migrations.running import migrate
from fivefold.store.opening import StoreSettings, open_store
from fivefold_ranking.rebuild import rebuild


async def commit_beside_workers(store, partition, writes):
    """Keeps the cursor where it is. A running worker sees a new fence, and drops its cache."""
    while True:
        fence = await read_fence(store, partition)
        new = Fence(fence.cursor + b" " + secrets.token_hex(4).encode())
        try:
            return await commit(store, partition, fence, new, writes)
        except Conflict:
            continue


class Dealer:
    """Plays for anybody. Set `now` to an ISO time to choose when things happen."""

    def __init__(self, url, partitions=None, time_zone=None, archive_url=None):
        self.url = url
        self.now = None
        self.sends_signals = False
        self.tokens = {}
        self._settings = StoreSettings(url, partitions, time_zone, archive_url=archive_url)
        self._runner = asyncio.Runner()
        self._stack = AsyncExitStack()

    def __enter__(self):
        opening = open_store(self._settings, wait=30, patience=60, allow_older=True)
        self.store = self.run(self._stack.enter_async_context(opening))
        self.run(migrate(self.store))
        return self

    def __exit__(self, *_):
        self.run(self._stack.aclose())
        self._runner.close()

    def run(self, coroutine):
        return self._runner.run(coroutine)

    def ask(self, command, key, *args):
        """One Redis command, sent to whichever server holds the key."""
        return self.run(self.store.connection.one(key, command, key, *args))

    def player(self, name=None, **fields):
        """A new player's id: a guest's, unless a name is given. `tokens` has their token."""
        player = fields.pop("id", None) or ids.player_id(secrets.token_bytes(10))
        token = self.tokens[player] = new_secret(player)
        created = self.store.clock.now()
        account = Account(player, name or f"Guest {player[:5]}", created, not name, **fields)
        assert self.run(accounts.create(self.store, account.signed_in(token)))
        return player

    def start(self, player, *opponents, rules="general", key=None, **terms):
        """The id of a new solo game or challenge."""
        key = key or secrets.token_hex(8)
        game = ids.game_id(player, opponents, key, self.store.partitions)
        self.send(game, player, Start(rules, opponents, **terms), key)
        return game

    def send(self, game, player, command, key=None):
        """The game after the command. Raises `Refusal`."""
        return self.run(self._play(game, lambda _game: [(player, command, key)]))

    def send_to_invitation(self, invitation, player, command):
        return self.send_to(PlainAggregate(INVITATION, self.store), invitation, player, command)

    def send_to(self, aggregate, name, player, command):
        return self.run(self._decide(aggregate, name, lambda _state: [(player, command, None)]))

    def finish(self, game, totals=None, turns=None):
        """Accepts, and plays to the end or for some turns. `totals` are by seat, from 8 to 27."""
        return self.run(self._play(game, lambda game: _moves(game, totals, turns)))

    def cheat(self, game):
        """Finishes a solo game as someone would who knows its seed."""
        return self.run(self._play(game, _best_throws))

    def play(self, *players, totals=None, at=None, **terms):
        """A whole game, which finishes at `at`."""
        before = self.now
        try:
            self.now = at or before
            return self.finish(self.start(*players, **terms), totals)
        finally:
            self.now = before

    def project(self, *names):
        """Brings projections up to date, and with all of them the rating stream."""
        while not names and self._rate():
            pass
        return self.run(rebuild(self.store, names=names))

    def archive(self, *homes):
        """Moves all that has ended, in those partitions or in all, and counts the log entries."""
        moved, kinds = 0, declared.histories(self.store)
        for home in homes or kinds:
            while count := self.run(
                archiver.step(self.store, home, kinds[home].entries, None, None)
            ):
                moved += count
        return moved

    def board(self, name):
        """Every row, as (player, score)."""
        return [
            (row.player, row.score) for row in self.run(read_page(self.store, name, 10**6)).rows
        ]

    def stats(self, player, rules="general"):
        return self.run(read_stats(self.store, [player]))[0][rules]

    def live(self, projection):
        """Its live generation."""
        return self.run(projections.locate(self.store, projection, ["0"]))[0]

    def _rate(self):
        self.run(rebuild(self.store, names=["ratings"]))
        return self.run(rater.step(self.store))

    async def _play(self, game, script):
        return await self._decide(Games(self.store, ids.partition_of(game)), game, script)

    async def _decide(self, aggregate, name, script):
        cache = Cache(self.store, aggregate, 1)
        await cache.load([name])
        if name in cache.failures:
            raise Refusal("internal", str(cache.failures[name]))
        now = times.from_text(self.now) if self.now else self.store.clock.now()
        batch, state = Batch(aggregate, cache, now), cache.states[name]
        is_prepared = False
        for player, command, key in script(state):
            hashed = idempotency_hash(player, name, key or new_key(), command)
            queued = [QueuedCommand(0, name, player, hashed, command, keyed=key is not None)]
            if not is_prepared:
                await aggregate.prepare(queued, cache.states)
                # These two need no counts, but what follows them may.
                is_prepared = not isinstance(command, Roll | Hold)
            batch.take(CommandBatch("dealer", now + queue.COMMAND_LIFE_MS, queued))
            if (answer := batch.outcomes[-1][1]).code:
                raise Refusal(answer.code, answer.body.decode())
        writes = dataclasses.replace(batch.writes(), deadline=0)
        if not self.sends_signals:
            writes.messages = []
        await commit_beside_workers(self.store, aggregate.partition, writes)
        return state


def _moves(game, totals, turns):
    for seat in game.seats:
        if not seat.accepted:
            yield seat.player, Accept(), None
    for _ in itertools.count() if turns is None else range(turns):
        if game.ended:
            return
        seat = game.seats[game.turn]
        if totals:
            box = next(box for box in game.rules.boxes if box not in seat.card)
            points = totals[game.turn] if box == "chance" else 0
            yield seat.player, Roll(_entropy_for(game, box, points)), None
        else:
            if not game.throws:
                yield seat.player, Roll(secrets.token_hex(8)), None
            if game.throws < 3:
                yield seat.player, Roll("", hold=(0, 1)), None
            options = game.rules.options(game.dice, seat.card)
            box = max(options, key=options.get)
        yield seat.player, Score(box, cross_off=True), None


def _best_throws(game):
    for box in game.rules.boxes:
        tries = itertools.islice(_throws(game), 1000)
        entropy, _ = max(tries, key=lambda throw, box=box: game.rules.points(throw[1])[box])
        yield game.players[0], Roll(entropy), None
        yield game.players[0], Score(box, cross_off=True), None


def _entropy_for(game, box, points):
    rules = game.rules
    return next(
        entropy
        for entropy, faces in _throws(game)
        if len(set(faces)) > 1 and rules.points(faces)[box] == points
    )


def _throws(game):
    """Whoever reads the store's seeds can pick dice, by trying entropy until they fall right."""
    for entropy in map(str, itertools.count()):
        yield entropy, dice.throw_dice(game.seed, game.id, game.game_throws + 1, entropy, (), ())
