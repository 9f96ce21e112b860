"""Guests who play plausible games through the public client."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack

from msgspec import Struct

from fivefold.client import Client, Game
from fivefold_ops.errors import CannotRun

_DUEL_EVERY = 5
_FIRST_CONTACT_SECONDS = 3


class Report(Struct):
    games: int
    ranked: bool
    commands: int = 0
    seconds: float = 0


async def play_games(
    url: str,
    games: int,
    ranked: bool,
    players: int,
    rules: str | None,
    finished: Callable[[], None],
) -> Report:
    try:
        scout = Client(url, patience=_FIRST_CONTACT_SECONDS)
    except ValueError as error:
        raise CannotRun(str(error)) from None
    async with scout:
        throws = {one.id: one.throws for one in await scout.rules() if not one.retired}
    if rules and rules not in throws:
        raise CannotRun(f"--rules: {rules!r} is not one of {', '.join(throws)}.")

    report, began = Report(games, ranked), time.monotonic()
    rule_sets = [rules] if rules else list(throws)
    seated: dict[str, Client] = {}

    async def keep_playing(player: str, rival: str, numbers: Iterator[int]) -> None:
        for number in numbers:
            named = rule_sets[number % len(rule_sets)]
            if rival != player and number % _DUEL_EVERY == _DUEL_EVERY - 1:
                game = await seated[player].challenge(named, [rival], practice=not ranked)
                game = await seated[rival].accept(game.id)
                report.commands += 2
            else:
                game = await seated[player].start(named, practice=not ranked)
                report.commands += 1
            while game.turn:
                game = await _move(seated[game.turn.player], game, throws[named])
                report.commands += 1
            finished()

    async with AsyncExitStack() as stack:
        for _ in range(min(players, games)):
            client = await stack.enter_async_context(Client(url, patience=120))
            seated[(await client.join_as_guest()).id] = client
        guests, numbers = list(seated), iter(range(games))
        try:
            async with asyncio.TaskGroup() as tasks:
                for player, rival in zip(guests, guests[1:] + guests[:1], strict=True):
                    tasks.create_task(keep_playing(player, rival, numbers))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
    report.seconds = round(time.monotonic() - began, 3)
    return report


async def _move(client: Client, game: Game, throws: int) -> Game:
    """Chases the most common face, then takes the most points."""
    turn = game.turn
    assert turn
    if not turn.throws:
        return await client.roll(game.id)
    [(face, count)] = Counter(turn.dice).most_common(1)
    box = max(turn.options, key=turn.options.__getitem__)
    if turn.throws < throws and count < 5 and turn.options[box] < 25:
        return await client.roll(game.id, [n for n, die in enumerate(turn.dice) if die == face])
    return await client.score(game.id, box, cross_off=True)
