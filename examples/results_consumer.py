"""Counts the sixes thrown in each game of General, and keeps its place: URL CURSOR_FILE."""

import asyncio
import sys
from pathlib import Path

from fivefold.client import Client, DiceRolled


async def main(url: str, file: str) -> None:
    place = Path(file)
    start = place.read_text() if place.exists() else None
    async with Client(url) as client:
        async for game, cursor in client.watch_results_with_events(start, rules="general"):
            throws = [event.dice for event in game.events if isinstance(event, DiceRolled)]
            sixes = sum(dice.count(6) for dice in throws)
            print(f"{game.game}: {sixes} sixes in {len(throws)} throws", flush=True)
            place.write_text(cursor)


asyncio.run(main(*sys.argv[1:]))
