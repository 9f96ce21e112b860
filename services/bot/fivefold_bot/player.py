"""One bot at all its games: it accepts every challenge, and moves when the turn is its own."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from functools import partial

import structlog

from fivefold.client import Client, Game, MeGame, MeSnapshot, Refusal
from fivefold.rules import RuleSet
from fivefold_bot.judgement import Judgement
from fivefold_bot.shares import Shares

_LONGEST_PAUSE = 30
# Another bot process, or another player, was quicker.
_OVERTAKEN = ("version_conflict", "not_challenged")

log = structlog.get_logger()


class Player:
    """Keeps only the games that wait for it. The rest cost it nothing until it is told of them."""

    def __init__(self, bot: str, client: Client, judgement: Judgement) -> None:
        self._bot = bot
        self._client = client
        self._judgement = judgement
        self._tasks = asyncio.TaskGroup()
        self._waiting: dict[str, Game] = {}
        self._missed_some = asyncio.Event()
        self._shares = Shares()
        self._rules: dict[str, RuleSet] = {}

    async def run(self) -> None:
        """Raises `Refusal`, in a group, once the bot's session has ended."""
        async with self._tasks, aclosing(self._client.watch_me()) as changes:
            self._tasks.create_task(self._catch_up())
            async for change in changes:
                if isinstance(change, MeGame):
                    self._notice(change.game)
                elif isinstance(change, MeSnapshot):
                    # The site may have been restored, and have another set under an id.
                    self._rules.clear()
                    # It holds only the newest games, but the whole list may need the archive.
                    for game in change.games:
                        self._notice(game)
                    self._missed_some.set()

    async def _catch_up(self) -> None:
        while await self._missed_some.wait():
            self._missed_some.clear()
            try:
                async for game in self._client.my_games():
                    self._notice(game)
            except (Refusal, OSError) as error:
                log.warning("could not list its games", bot=self._bot, reason=str(error))
                await asyncio.sleep(1)
                self._missed_some.set()

    def _notice(self, game: Game) -> None:
        if known := self._waiting.get(game.id):
            if game.version > known.version:
                self._waiting[game.id] = game
        elif self._is_due(game):
            self._waiting[game.id] = game
            self._tasks.create_task(self._attend(game.id))

    def _is_due(self, game: Game) -> bool:
        if game.status == "challenged":
            return any(seat.player == self._bot and not seat.accepted for seat in game.seats)
        return game.turn is not None and game.turn.player == self._bot

    async def _attend(self, game_id: str) -> None:
        """Plays a game, and reads it again after any failure: another process may stop mid-turn."""
        failures, stale = 0, False
        while self._is_due(game := self._waiting[game_id]):
            try:
                request = partial(self._client.game, game_id) if stale else await self._next(game)
                async with self._shares.of(game.seats[0].player):
                    after = await request()
            except Exception as error:
                code = error.code if isinstance(error, Refusal) else None
                if code == "not_found":
                    break
                if code not in _OVERTAKEN:
                    failures += 1
                    log.warning("could not move", bot=self._bot, game=game_id, reason=repr(error))
                await asyncio.sleep(min(0.1 * 2 ** min(failures, 10), _LONGEST_PAUSE))
                stale = True
                continue
            # An answer may be older than a notice that came meanwhile. With no such notice it
            # stands even if older, which it is after a restore.
            if self._waiting[game_id] is game:
                self._waiting[game_id] = after
            self._notice(after)
            if not stale:
                failures = 0
            stale = False
        del self._waiting[game_id]

    async def _next(self, game: Game) -> Callable[[], Awaitable[Game]]:
        client, version = self._client, game.version
        if not (rules := self._rules.get(game.rules)):
            rules = self._rules[game.rules] = await client.rule_set(game.rules)
        if game.turn is None:
            self._judgement.prepare(rules)
            return partial(client.accept, game.id)
        if not game.turn.throws:
            return partial(client.roll, game.id, expected_version=version)
        move = await self._judgement.move(rules, game, game.turn)
        if move.box:
            return partial(
                client.score, game.id, move.box, cross_off=True, expected_version=version
            )
        return partial(client.roll, game.id, move.hold, expected_version=version)
