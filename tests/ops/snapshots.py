"""All that the public can see of boards and profiles, and all that is stored of them."""

from fivefold import declared
from fivefold.features import packed
from fivefold.rules import RULES

_READS = {"zset": ("ZRANGE", 0, -1), "hash": ("HGETALL",), "set": ("SMEMBERS",)}


def stored(dealer):
    """The live generations' keys, without their names and their checkpoints.

    Packed boards are given as the keys that they would be.
    """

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
        for board, copy in contents.pop(f"{projection.namespace}packed", ()):
            _unpack(dealer, live, board, packed.Copy.read(copy), contents)
    return {key: items for key, items in contents.items() if items and key not in packed.FAMILIES}


def _unpack(dealer, live, board, copy, contents):
    name = board.decode()
    rows = dealer.run(packed.read_copy(dealer.store, live, name, copy)).rows
    best = {packed.player_in(row).encode(): row.encode() for row in rows}
    hidden = contents.get("hidden", ())
    contents["boards"] = sorted({*contents.get("boards", ()), board})
    contents[f"best:{name}"] = sorted(best.items())
    contents[f"board:{name}"] = [row for player, row in best.items() if player not in hidden]


def public(visitor, players):
    paths = [f"/v1/players/{one}{part}" for one in players for part in ("/games", "/rivals")]
    for rules in RULES:
        periods = visitor.read(f"/v1/rankings/{rules}")["items"]
        paths += [f"/v1/rankings/{rules}/{period}" for period in periods]
    profiles = {one: visitor.read(f"/v1/players/{one}") for one in players}
    return profiles | {path: visitor.read(path, limit=100) for path in paths}
