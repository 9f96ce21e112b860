"""The index of players by spelling, look and word.

An entry is `KIND:TEXT`. The sorted set holds it with a zero byte and the player's id, so several
players can share one. A hash lists each player's entries, so removing them needs no recomputing.
"""

from collections.abc import Iterable, Sequence

from fivefold.features.players import keys as player_keys
from fivefold.features.players import lookalikes, spelling
from fivefold.store.connection import Script
from fivefold.store.opening import Store
from fivefold.store.replies import text

NAME, EMAIL, SHAPE, CASELESS_SHAPE, WORD = "name", "email", "shape", "caseless", "word"
EXTERNAL = "external"

_PUT = Script(__file__, "index_put")
_SWEEP = Script(__file__, "index_sweep")


def entries(name: str, email: str | None) -> list[str]:
    return [
        login_entry(name),
        *([login_entry(email)] if email else []),
        f"{SHAPE}:{lookalikes.shape(name)}",
        *(f"{CASELESS_SHAPE}:{shape}" for shape in lookalikes.caseless_shapes(name)),
        *(f"{WORD}:{key}" for key in spelling.search_keys(name)),
    ]


def login_entry(login: str) -> str:
    """A name has no @, so the two kinds never collide."""
    folded = spelling.fold_login(login)
    return f"{EMAIL if '@' in folded else NAME}:{folded}"


def kind(entry: str) -> str:
    return entry.partition(":")[0]


def pack(listed: Iterable[str]) -> str:
    return "\n".join(listed)


def player_of(member: bytes) -> str:
    return text(member.rpartition(b"\0")[2])


async def holders(store: Store, entry: str) -> list[str]:
    span = (f"[{entry}\0", f"({entry}\1", "BYLEX")
    members = await store.connection.one(
        player_keys.PLAYER_INDEX, "ZRANGE", player_keys.PLAYER_INDEX, *span
    )
    return list(map(player_of, members))


async def put(store: Store, rows: Iterable[tuple[str, bytes, list[str]]]) -> list[str]:
    """Stores (player, account, entries) rows. Returns the players whose account has changed."""
    args: list[str | bytes] = []
    for player, account, listed in rows:
        args += (player, account, pack(listed))
    names = [player_keys.ACCOUNTS, player_keys.PLAYER_INDEX, player_keys.INDEXED_PLAYERS]
    return [
        player.decode() for player in await store.connection.run(_PUT, names, args, confirmed=True)
    ]


async def drop_unlisted(store: Store, members: Sequence[bytes]) -> None:
    """Removes those of the members that their player's list does not have."""
    await store.connection.run(
        _SWEEP, [player_keys.PLAYER_INDEX, player_keys.INDEXED_PLAYERS], members, confirmed=True
    )
