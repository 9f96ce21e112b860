"""All that the public can see of boards and profiles, and all that is stored of them."""

from fivefold import declared
from fivefold.rules import RULES

_READS = {"zset": ("ZRANGE", 0, -1), "hash": ("HGETALL",), "set": ("SMEMBERS",)}


def stored(dealer):
    """The live generations' keys, without their names and their checkpoints."""

    async def names(prefix):
        return {key async for page in dealer.store.connection.scan(prefix) for key in page}

    contents = {}
    for projection in declared.projections().values():
        live = dealer.live(projection)
        for key in dealer.run(names(live.prefix)):
            if kind := projection.families.get(live.family_of(key)):
                command, *args = _READS[kind]
                words = dealer.ask(command, key, *args)
                items = zip(words[::2], words[1::2], strict=True) if kind == "hash" else words
                contents[key.removeprefix(live.prefix)] = sorted(items)
    return contents


def public(visitor, players):
    paths = [f"/v1/players/{one}{part}" for one in players for part in ("/games", "/rivals")]
    for rules in RULES:
        periods = visitor.read(f"/v1/rankings/{rules}")["items"]
        paths += [f"/v1/rankings/{rules}/{period}" for period in periods]
    profiles = {one: visitor.read(f"/v1/players/{one}") for one in players}
    return profiles | {path: visitor.read(path, limit=100) for path in paths}
