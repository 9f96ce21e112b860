"""Reads and writes accounts. Each is replaced whole, and only if nobody changed it meanwhile."""

from collections.abc import AsyncIterator, Callable, Iterable

import msgspec

from fivefold import ids
from fivefold.api.problems import Refusal, no_such
from fivefold.api.views import Player
from fivefold.engine.subscription import Log
from fivefold.features.players import claims, spelling
from fivefold.features.players import index as player_index
from fivefold.features.players import keys as player_keys
from fivefold.features.players.account import ERASED_NAME, Account, AccountChange
from fivefold.features.players.credentials import holder_of, new_secret
from fivefold.store import identity
from fivefold.store.connection import Script
from fivefold.store.opening import Store
from fivefold.store.replies import fields_in

_ACCOUNT = Script(__file__, "account")
encode = msgspec.msgpack.Encoder().encode
decode = msgspec.msgpack.Decoder(Account).decode
decode_change = msgspec.msgpack.Decoder(AccountChange).decode

# A rebuild takes it in first: hiding a player costs least while there are no boards.
LOG = Log("accounts", player_keys.ACCOUNT_LOG, decode_change, order=-1)


async def get(store: Store, player: str) -> Account | None:
    return (await get_many(store, [player])).get(player)


async def get_many(store: Store, players: Iterable[str]) -> dict[str, Account]:
    return {player: decode(raw) for player, raw in (await read_stored(store, players)).items()}


async def read_stored(store: Store, players: Iterable[str]) -> dict[str, bytes]:
    wanted = [player for player in dict.fromkeys(players) if ids.is_player_id(player)]
    if not wanted:
        return {}
    stored = await store.connection.one(
        player_keys.ACCOUNTS, "HMGET", player_keys.ACCOUNTS, *wanted
    )
    return {player: raw for player, raw in zip(wanted, stored, strict=True) if raw}


async def players(
    store: Store, wanted: Iterable[str], *, unmasked: bool = False
) -> dict[str, Player]:
    """Everyone asked for, as the public sees them, or with banned names as operators do."""
    unknown = {one: Player(one, ERASED_NAME, False, False, state="erased") for one in wanted}
    found = await get_many(store, unknown)
    return unknown | {one.id: one.unmasked if unmasked else one.player for one in found.values()}


async def by_secret(store: Store, secret: str) -> Account | None:
    """The account that a token or code names. The caller checks the secret itself."""
    return await get(store, holder_of(secret))


async def by_login(store: Store, login: str) -> Account | None:
    """Finds an account by name or e-mail address.

    Some old accounts differ only in spelling. Each of those answers to its own spelling, and none
    to a third.
    """
    found = await spelled_like(store, login)
    if len(found) > 1:
        typed = spelling.fold_case(login)
        found = [one for one in found if typed in map(spelling.fold_case, claims.logins_of(one))]
    # A bot may share a player's name, but has no password.
    return min(found, key=lambda one: ids.is_bot(one.id), default=None)


async def spelled_like(store: Store, login: str) -> list[Account]:
    """The accounts with this name or e-mail address in any spelling."""
    return await _holders(store, player_index.login_entry(login))


async def by_external(store: Store, identity: str) -> Account | None:
    return next(iter(await _holders(store, f"{player_index.EXTERNAL}:{identity}")), None)


async def _holders(store: Store, entry: str) -> list[Account]:
    found = await get_many(store, await player_index.holders(store, entry))
    # An account may have changed between the two reads.
    return [account for account in found.values() if entry in claims.entries_of(account)]


async def check_email_is_free(store: Store, player: str, email: str) -> None:
    if any(holder.id != player for holder in await spelled_like(store, email)):
        raise Refusal(*claims.TAKEN[player_index.EMAIL])


async def create(store: Store, account: Account) -> bool:
    """Returns False if the id is in use. Raises `Refusal` if the name or e-mail is."""
    # An account in an emptied store would keep a backup from being restored there.
    await identity.check(store)
    return await _write(store, b"", None, account)


async def change(
    store: Store, player: str, edit: Callable[[Account], Account], action: bytes = b""
) -> Account:
    """Applies `edit`, again if it lost a race. It may raise `Refusal` to change nothing.

    If it changes something, `action` goes into the operators' record in the same step.
    """
    while True:
        # Confirmed, since this may be a retry that finds its own unreplicated change.
        raw = await store.connection.one(
            player_keys.ACCOUNTS, "HGET", player_keys.ACCOUNTS, player, confirmed=True
        )
        if not raw:
            raise no_such("player")
        old = decode(raw)
        new = edit(old)
        if claims.takes_back_barred_name(old, new):
            raise Refusal(*claims.BARRED)
        if new == old or await _write(store, raw, old, new, action):
            return new


async def sign_in_bot(store: Store, player: str, name: str) -> str:
    """A new token for a bot, whose account is made on first need."""
    await create(store, Account(player, name, store.clock.now()))
    token = new_secret(player)
    await change(store, player, lambda account: account.signed_in(token))
    return token


async def walk_stored(store: Store) -> AsyncIterator[dict[bytes, bytes]]:
    """Every stored account by its player, in pages. Some may come twice."""
    async for pairs in store.connection.pages(
        player_keys.ACCOUNTS, ("HSCAN", player_keys.ACCOUNTS), ("COUNT", 1000)
    ):
        yield fields_in(pairs)


async def _write(
    store: Store, expected: bytes, old: Account | None, new: Account, action: bytes = b""
) -> bool:
    shows = old.unmasked != new.unmasked if old else new.hidden
    leaves = (
        new.hidden
        and old
        and (old.erased, old.banned, old.ban) != (new.erased, new.banned, new.ban)
    )
    names = [
        player_keys.ACCOUNTS,
        player_keys.ACCOUNT_LOG,
        player_keys.LEAVING,
        player_keys.PLAYER_INDEX,
        player_keys.INDEXED_PLAYERS,
        player_keys.BAN_ENDS,
        player_keys.ACTIONS,
    ]
    args: list[str | bytes | int] = [
        new.id,
        expected,
        encode(new),
        encode(AccountChange(new.id, new.hidden, store.clock.now(), new.state)) if shows else b"",
        store.clock.now() if leaves else b"",
        player_keys.ACCOUNTS_CHANNEL,
        player_index.pack(claims.entries_of(new)),
        player_index.pack(claims.made_by(old, new)),
        new.banned_until or b"",
        action,
    ]
    fault = await store.connection.run(_ACCOUNT, names, args, confirmed=True)
    if fault and fault != b"stale":
        raise Refusal(*claims.TAKEN[player_index.kind(fault.decode())])
    return not fault
