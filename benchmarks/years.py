"""What the years cost: `python -m benchmarks.years`. See docs/operators/performance.md.

The same players play every day on the tests' site, whose clock can be moved.
"""

import argparse
import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

import redis

from benchmarks import rig
from fivefold import times
from fivefold.plugins import Board
from fivefold_ops.embedded.folder import Folder
from tests.support.games import Dealer
from tests.support.site import Site

BOARDS = [Board("daily", lambda game, seat: seat.total, "max", ("day",))]

_PLUGIN = ("--plugins", "benchmarks.years")
_DAY_MS = 24 * 3600 * 1000
_DAYS_PER_STEP = 73
_FILTER = "{*}:archived-ids"
_OWNER = re.compile(r"(?<=:)g:\w+:|\b[0-9a-v]{13,20}\b|\d{4}-[\dW-]+|(?<=\{p)\d+")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=int, default=5)
    parser.add_argument("--players", type=int, default=500)
    parser.add_argument("--solos", type=int, default=3, help="games a day")
    parser.add_argument("--duels", type=int, default=2, help="rated ones a day")
    parser.add_argument("--every", type=int, default=1, help="play only every so many days")
    parser.add_argument("--rivals", type=int, default=4, help="of each player; 0 is anybody")
    given = parser.parse_args()
    os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])
    flags = (*_PLUGIN, "--log-level", "warning")
    with tempfile.TemporaryDirectory() as scratch, Site(Path(scratch), *flags) as site:
        with Dealer(site.redis_url, archive_url=Folder(site.data).archive_url) as dealer:
            years = list(_play(site, dealer, given))
        findings = site.json("audit", *_PLUGIN)["faults"]
    (first_used, first), (_, last) = years[0], years[-1]
    rows = [
        [year, used, used / first_used, keys.total(), keys.total() / first.total()]
        for year, (used, keys) in enumerate(years, 1)
    ]
    title = f"Bytes in Redis without the filter of archived ids. Faults in an audit: {findings}"
    rig.show(title, ["year", "in all", "ratio", "of keys", "ratio"], rows)
    grown = [[name, first[name], last[name]] for name, _ in (last - first).most_common(12)]
    rig.show("The keys that have grown most", ["", "first year", "last year"], grown)


def _play(
    site: Site, dealer: Dealer, given: argparse.Namespace
) -> Iterator[tuple[int, Counter[str]]]:
    """Yields the weights at the end of each year."""
    random, count = Random(1), given.players
    players = [dealer.player(f"Player {n}", email=f"{n}@example.com") for n in range(count)]
    reach = given.rivals // 2 or count - 1
    for step in range(1, given.years * 365 // _DAYS_PER_STEP + 1):
        # Played ahead, so that the clock need not stop for each day.
        with site.without("ranking"):
            for day in range(0, _DAYS_PER_STEP, given.every):
                at = times.to_text(site.time.now() + day * _DAY_MS)
                for player in random.choices(players, k=given.solos):
                    dealer.play(player, at=at)
                for one in random.choices(range(count), k=given.duels):
                    rival = (one + random.randint(1, reach)) % count
                    dealer.play(players[one], players[rival], at=at)
            site.time.move(days=_DAYS_PER_STEP)
        site.settle()
        if step * _DAYS_PER_STEP % 365 == 0:
            site.advance(minutes=2)
            # The store's figure for its clients' buffers lags behind their size.
            with site.without("gateway", "game", "ranking"):
                weights = _weigh(site.redis_url)
            yield weights


def _weigh(url: str) -> tuple[int, Counter[str]]:
    """Returns the store's memory less its buffers, and that of each kind of key."""
    keys: Counter[str] = Counter()
    with redis.Redis.from_url(url, decode_responses=True) as store:
        for key in set(store.scan_iter(count=1000)):
            kind = _OWNER.sub("*", key).removeprefix("fivefold:").replace("{p*}", "{*}")
            keys[kind] += store.memory_usage(key, samples=0) or 0
        memory = store.info("memory")
    filters = keys.pop(_FILTER, 0)
    buffers = memory["mem_clients_normal"] + memory["mem_aof_buffer"]
    return memory["used_memory"] - buffers - filters, keys


if __name__ == "__main__":
    main()
