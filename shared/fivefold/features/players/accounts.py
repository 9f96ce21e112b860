"""Players' accounts. Each is one record, replaced whole and only if nobody changed it meanwhile."""

import hashlib
import hmac
import secrets
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from fivefold import ids, times
from fivefold.api.problems import Ban, Refusal, no_such
from fivefold.api.views import Player
from fivefold.engine.subscription import Log
from fivefold.features.players import index as player_index
from fivefold.features.players import keys as player_keys
from fivefold.features.players import spelling
from fivefold.store import identity
from fivefold.store.connection import Request, Script
from fivefold.store.opening import Store

ERASED_NAME = "Deleted player"
BANNED_NAME = "Banned player"
MAX_SESSIONS = 50
_MAX_EARLIER_CODES = 50

_ACCOUNT = Script(__file__, "account")
_NAME_TAKEN = ("name_taken", "That name is taken. Pick another.")
_LOOKS_TAKEN = ("name_taken", "That name looks like one that is taken. Pick another.")
_TAKEN = {
    player_index.NAME: _NAME_TAKEN,
    player_index.SHAPE: _LOOKS_TAKEN,
    player_index.CASELESS_SHAPE: _LOOKS_TAKEN,
    player_index.EXTERNAL: ("version_conflict", "That identity has just got an account."),
    player_index.EMAIL: (
        "email_taken",
        "That e-mail address has an account. Sign in to it, or use another.",
    ),
}


class Confirmation(Struct, array_like=True, frozen=True):
    """A link that was mailed to an address."""

    code: bytes
    """Its SHA-256."""
    expires_at: int
    email: str


class Account(Struct, frozen=True, omit_defaults=True):
    """This is a storage contract: add fields with defaults, and never rename one."""

    id: str
    name: str
    created_at: int
    guest: bool = False
    email: str | None = None
    password: str | None = None
    """An Argon2id hash."""
    sessions: tuple[bytes, ...] = ()
    """The SHA-256 of each token, oldest first."""
    reset: tuple[bytes, int] | None = None
    """The SHA-256 of a password reset code, and when it expires."""
    blocked: tuple[str, ...] = ()
    inbox_read: str = ""
    banned: bool = False
    erased: bool = False
    email_confirmed: bool = False
    confirmation: Confirmation | None = None
    ban_reason: str = ""
    banned_until: int | None = None
    suspended: tuple[bytes, ...] = ()
    """The sessions that a ban has ended. Their holders are told of it."""
    external: str = ""
    """The SHA-256, in hex, of the outside identity that signs in to it."""
    reminders: str = ""
    """The language in which the player has asked for them."""
    unsubscribe_code: str = ""
    reminded_at: int = 0
    earlier_codes: tuple[bytes, ...] = ()
    """Those of a link's earlier tries, which may have arrived after all. See `_bound_to_link`."""

    @property
    def hidden(self) -> bool:
        return self.banned or self.erased

    @property
    def player(self) -> Player:
        """As the public sees them."""
        return replace(self.unmasked, name=BANNED_NAME) if self.banned else self.unmasked

    @property
    def unmasked(self) -> Player:
        return Player(self.id, self.name, self.guest, ids.is_bot(self.id))

    @property
    def ban(self) -> Ban:
        return Ban(self.ban_reason, times.to_text(self.banned_until) if self.banned_until else None)

    def link(self, page: str) -> Confirmation | None:
        """The mailed link that opens the page `reset` or `confirm`."""
        if page == "reset":
            return Confirmation(*self.reset, self.email) if self.reset and self.email else None
        return self.confirmation

    def opens(self, page: str, code: str) -> bool:
        """Whether the code is from any try to mail that link. The caller checks its expiry."""
        link, hashed = self.link(page), secret_hash(code)
        return link is not None and (
            hmac.compare_digest(link.code, hashed)
            or _bound_to_link(page, link, hashed) in self.earlier_codes
        )

    def with_further_code(self, page: str, hashed: bytes) -> "Account":
        """Gives the link one more code, for another try to mail it."""
        link = self.link(page)
        assert link
        earlier = (*self.earlier_codes, _bound_to_link(page, link, link.code))
        account = replace(self, earlier_codes=earlier[-_MAX_EARLIER_CODES:])
        if page == "reset":
            return replace(account, reset=(hashed, link.expires_at))
        return replace(account, confirmation=replace(link, code=hashed))

    def admits(self, session: bytes) -> bool:
        return not self.hidden and any(hmac.compare_digest(session, s) for s in self.sessions)

    def signed_in(self, token: str) -> "Account":
        return replace(self, sessions=(*self.sessions, secret_hash(token))[-MAX_SESSIONS:])

    def with_password(self, hashed: str, *sessions: bytes) -> "Account":
        """It ends the other sessions and all mailed links, which may be an intruder's."""
        return replace(self, password=hashed, sessions=sessions, reset=None, confirmation=None)

    def erasure(self) -> "Account":
        """Only the id is left, which events refer to."""
        return Account(self.id, ERASED_NAME, 0, erased=True)


class AccountChange(Struct, array_like=True, frozen=True):
    """An entry of the account log: this player looks different on the boards, or is off them."""

    player: str
    hidden: bool


encode = msgspec.msgpack.Encoder().encode
decode = msgspec.msgpack.Decoder(Account).decode
decode_change = msgspec.msgpack.Decoder(AccountChange).decode

# A rebuild takes it in first: hiding a player costs least while there are no boards.
LOG = Log("accounts", player_keys.ACCOUNT_LOG, decode_change, order=-1)


def new_secret(player: str) -> str:
    """A token or a reset code. It names its player, so one read finds and checks it."""
    return f"{player}.{secrets.token_hex(24)}"


def secret_hash(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()


def _bound_to_link(page: str, link: Confirmation, hashed: bytes) -> bytes:
    """Hashes a code's hash with its link, so that whatever ends or replaces that ends the code."""
    return secret_hash(f"{page} {link.expires_at} {link.email} {hashed.hex()}")


async def get(store: Store, player: str) -> Account | None:
    return (await get_many(store, [player])).get(player)


async def get_many(store: Store, players: Iterable[str]) -> dict[str, Account]:
    return {player: decode(raw) for player, raw in (await read_stored(store, players)).items()}


async def read_stored(store: Store, players: Iterable[str]) -> dict[str, bytes]:
    wanted = [player for player in dict.fromkeys(players) if ids.is_player_id(player)]
    if not wanted:
        return {}
    records = await store.connection.one(
        player_keys.ACCOUNTS, "HMGET", player_keys.ACCOUNTS, *wanted
    )
    return {player: raw for player, raw in zip(wanted, records, strict=True) if raw}


async def players(
    store: Store, wanted: Iterable[str], *, unmasked: bool = False
) -> dict[str, Player]:
    """Everyone asked for, as the public sees them, or with banned names as operators do."""
    unknown = {player: Player(player, ERASED_NAME, False, False) for player in wanted}
    found = await get_many(store, unknown)
    return unknown | {one.id: one.unmasked if unmasked else one.player for one in found.values()}


async def by_secret(store: Store, secret: str) -> Account | None:
    """The account that a token or code names. The caller checks the secret itself."""
    return await get(store, holder_of(secret))


def holder_of(secret: str) -> str:
    return secret.partition(".")[0]


async def by_login(store: Store, login: str) -> Account | None:
    """By name or e-mail address.

    Some old accounts differ only in spelling. Each of those answers to its own spelling, and none
    to a third.
    """
    found = await spelled_like(store, login)
    if len(found) > 1:
        typed = spelling.fold_case(login)
        found = [one for one in found if typed in map(spelling.fold_case, _logins(one))]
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
    return [account for account in found.values() if entry in _entries(account)]


async def check_email_is_free(store: Store, player: str, email: str) -> None:
    if any(holder.id != player for holder in await spelled_like(store, email)):
        raise Refusal(*_TAKEN[player_index.EMAIL])


async def create(store: Store, account: Account) -> bool:
    """False if its id is in use. Raises `Refusal` if its name or e-mail is."""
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
        record = await store.connection.one(
            player_keys.ACCOUNTS, "HGET", player_keys.ACCOUNTS, player, confirmed=True
        )
        if not record:
            raise no_such("player")
        old = decode(record)
        new = edit(old)
        if new == old or await _write(store, record, old, new, action):
            return new


async def sign_in_bot(store: Store, player: str, name: str) -> str:
    """A new token for a bot, whose account is made on first need."""
    await create(store, Account(player, name, store.clock.now()))
    token = new_secret(player)
    await change(store, player, lambda account: account.signed_in(token))
    return token


async def leaving(store: Store, before: int) -> list[str]:
    """Players who were erased or banned by then, and whose games may not all have been ended."""
    return await _due(store, player_keys.LEAVING, before)


async def bans_run_out(store: Store) -> list[str]:
    return await _due(store, player_keys.BAN_ENDS, store.clock.now())


async def next_ban_end(store: Store) -> float | None:
    key = player_keys.BAN_ENDS
    first = await store.connection.one(key, "ZRANGE", key, 0, 0, "WITHSCORES")
    return float(first[1]) if first else None


async def _due(store: Store, key: str, by: int) -> list[str]:
    found = await store.connection.one(key, "ZRANGE", key, "-inf", by, "BYSCORE", "LIMIT", 0, 100)
    return [player.decode() for player in found]


async def has_left(store: Store, player: str) -> None:
    await store.connection.one(player_keys.LEAVING, "ZREM", player_keys.LEAVING, player)


async def walk_records(store: Store) -> AsyncIterator[dict[bytes, bytes]]:
    """Every stored record by its player, in pages. Some may come twice."""
    async for pairs in store.connection.pages(
        player_keys.ACCOUNTS, ("HSCAN", player_keys.ACCOUNTS), ("COUNT", 1000)
    ):
        yield dict(zip(pairs[::2], pairs[1::2], strict=True))


async def index(store: Store, restored: Iterable[Account]) -> None:
    """Lets restored records be found, and keeps hidden players off the boards."""
    restored = list(restored)
    await refresh_index(store, [one.id for one in restored if one.external or not one.guest])
    requests: list[Request] = []
    for account in restored:
        if account.reminders:
            requests.append(("ZADD", player_keys.REMINDERS, 0, account.id))
        if account.banned and account.banned_until:
            requests.append(("ZADD", player_keys.BAN_ENDS, account.banned_until, account.id))
        if account.hidden:
            hiding = encode(AccountChange(account.id, True))
            requests.append(("XADD", player_keys.ACCOUNT_LOG, "0-*", "e", hiding))
    await store.connection.read(player_keys.ACCOUNTS, requests)


async def refresh_index(store: Store, players: Sequence[str]) -> None:
    """Makes these players' entries in the index match their records, also if those are changing."""
    while players:
        records = await store.connection.one(
            player_keys.ACCOUNTS, "HMGET", player_keys.ACCOUNTS, *players
        )
        rows = []
        for player, record in zip(players, records, strict=True):
            # A damaged record is for the audit to report, and holds up no other.
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                rows.append((player, record or b"", _entries(decode(record) if record else None)))
        players = await player_index.put(store, rows)


def _logins(account: Account | None) -> list[str]:
    if account is None or account.guest or account.erased:
        return []
    return [account.name, account.email] if account.email else [account.name]


def _entries(account: Account | None) -> list[str]:
    if account is None or account.erased:
        return []
    external = [f"{player_index.EXTERNAL}:{account.external}"] if account.external else []
    if account.guest:
        return external
    return player_index.entries(account.name, account.email) + external


def _claims(old: Account | None, new: Account) -> list[str]:
    """The entries that nobody else may hold. What an account has already, it may share.

    A login that it spells in a new way is claimed again, since that may be a namesake's spelling.
    """
    if ids.is_bot(new.id):
        return []
    spellings = set(map(spelling.fold_case, _logins(old)))
    respelled = (one for one in _logins(new) if spelling.fold_case(one) not in spellings)
    kept = set(_entries(old)) - set(map(player_index.login_entry, respelled))
    return [one for one in _entries(new) if player_index.kind(one) in _TAKEN and one not in kept]


async def _write(
    store: Store, expected: bytes, old: Account | None, new: Account, action: bytes = b""
) -> bool:
    shows = (old.name, old.hidden) != (new.name, new.hidden) if old else new.hidden
    leaves = (
        new.hidden
        and old
        and (old.erased, old.banned, old.ban) != (new.erased, new.banned, new.ban)
    )
    names = [
        player_keys.ACCOUNTS,
        player_keys.ACCOUNT_LOG,
        player_keys.LEAVING,
    ]
    names += [player_keys.PLAYER_INDEX, player_keys.INDEXED_PLAYERS]
    names += [player_keys.BAN_ENDS, player_keys.ACTIONS]
    args: list[str | bytes | int] = [
        *(new.id, expected, encode(new)),
        encode(AccountChange(new.id, new.hidden)) if shows else b"",
        store.clock.now() if leaves else b"",
        player_keys.ACCOUNTS_CHANNEL,
        *map(player_index.pack, (_entries(new), _claims(old, new))),
        *(new.banned_until or b"", action),
    ]
    fault = await store.connection.run(_ACCOUNT, names, args, confirmed=True)
    if fault and fault != b"stale":
        raise Refusal(*_TAKEN[player_index.kind(fault.decode())])
    return not fault
