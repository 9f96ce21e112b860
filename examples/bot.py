"""Plays one practice game: python examples/bot.py http://127.0.0.1:8000"""

import asyncio
import sys
from statistics import mode

from fivefold.client import Client


async def main(url: str = "http://127.0.0.1:8000") -> None:
    async with Client(url) as client:
        await client.join_as_guest()
        game = await client.start("yahtzee", practice=True)
        while turn := game.turn:
            # Hold the most common face for three throws, then take the most points.
            hold = [place for place, die in enumerate(turn.dice) if die == mode(turn.dice)]
            if turn.throws < 3 and len(hold) < 5:
                game = await client.roll(game.id, hold)
            else:
                box = max(turn.options, key=lambda box: turn.options[box])
                game = await client.score(game.id, box, cross_off=True)
        # The last move has checked the dice, and would have raised UnfairGame.
        print(f"Scored {game.seats[0].total} in game {game.id}")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
