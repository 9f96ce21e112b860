"""All that the public can see of boards and profiles, and all that is stored of them."""

from fivefold.eventstore import projections
from fivefold.rules import RULES
from tests.support.processes import fivefold_json
from tests.support.waiting import until

_READS = {b"zset": ("ZRANGE", 0, -1), b"hash": ("HGETALL",), b"set": ("SMEMBERS",)}


def stored(dealer):
    """The live generation's keys, without its name and its checkpoints."""

    async def names():
        generation = await projections.live_generation(dealer.store)
        pages = [page async for page in dealer.store.link.scan(generation.prefix)]
        return generation, {key for page in pages for key in page} - {generation.checkpoints}

    generation, found = dealer.run(names())
    contents = {}
    for key in found:
        kind = dealer.ask("TYPE", key)
        command, *args = _READS[kind]
        words = dealer.ask(command, key, *args)
        items = zip(words[::2], words[1::2], strict=True) if kind == b"hash" else words
        contents[key.removeprefix(generation.prefix)] = sorted(items)
    return contents


def public(visitor, players):
    paths = [f"/v1/players/{one}{part}" for one in players for part in ("", "/games", "/rivals")]
    for rules in RULES:
        periods = visitor.read(f"/v1/rankings/{rules}")["items"]
        paths += [f"/v1/rankings/{rules}/{period}" for period in periods]
    return {path: visitor.read(path, limit=100) for path in paths}


def caught_up(*store):
    def lag():
        return sum(one["lag"] for one in fivefold_json("status", *store)["partitions"])

    until(lambda: lag() == 0, 90, "the projections to catch up")
