"""Prints this month's top ten whenever it changes, until Ctrl-C:

python examples/ranking_subscriber.py http://127.0.0.1:8000 [RULES]
"""

import asyncio
import sys
from contextlib import suppress

from fivefold.client import Client


async def main(url: str = "http://127.0.0.1:8000", rules: str = "general") -> None:
    async with Client(url) as client:
        async for board in client.watch_board(rules, limit=10):
            rows = [f"{row.rank:3}. {row.score:4}  {row.player.name}" for row in board.items]
            print(f"{board.rules}, {board.period}", *rows, "", sep="\n", flush=True)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        asyncio.run(main(*sys.argv[1:]))
