"""The operators, each with a role and one token. Only the token's hash is stored."""

import secrets

import msgspec
from msgspec import Struct

from fivefold import times
from fivefold.api import operators as views
from fivefold.api.operators import Role
from fivefold.api.problems import Refusal, invalid
from fivefold.features.moderation import record
from fivefold.features.moderation.actions import Act
from fivefold.features.moderation.keys import OPERATORS
from fivefold.features.players import spelling
from fivefold.features.players.credentials import secret_hash
from fivefold.store.opening import Store

MAX_NAME = 64

# A player's token begins with an id and a dot, so neither kind can be taken for the other.
_PREFIX = "operator_"
_RANKS: dict[Role, int] = {"backend": 0, "auditor": 1, "moderator": 2, "admin": 3}


class Operator(Struct, array_like=True, frozen=True):
    """This is a storage contract."""

    name: str
    role: Role
    created_at: int

    def may(self, role: Role) -> bool:
        # A session is a player's whole account, which is more than a moderator may take.
        if role == "backend":
            return self.role in ("backend", "admin")
        return _RANKS[self.role] >= _RANKS[role]

    def view(self) -> views.Operator:
        return views.Operator(self.name, self.role, times.to_text(self.created_at))


_decode = msgspec.msgpack.Decoder(Operator).decode


async def add(store: Store, act: Act, typed: str, role: Role) -> tuple[Operator, str]:
    """Adds an operator, and returns their token too, which nobody can read again."""
    name = " ".join(typed.replace("\ufeff", "").split())
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise invalid("name", f"must have 1 to {MAX_NAME} visible characters")
    operator, token = Operator(name, role, store.clock.now()), _PREFIX + secrets.token_hex(24)
    field = record.Field(OPERATORS, secret_hash(token).hex(), msgspec.msgpack.encode(operator))
    while True:
        end = await record.end(store)
        if found := await named(store, name):
            detail = f"{found[1].name} is an operator. For a new token or role, remove them first."
            raise Refusal("name_taken", detail)
        if await record.append(store, record.action(store, act, "add_operator", name), end, field):
            return operator, token


async def remove(store: Store, act: Act, typed: str) -> Operator:
    if not (found := await named(store, typed)):
        raise Refusal("not_found", f"There is no operator {typed.strip()!r}.")
    hashed, operator = found
    entry = record.action(store, act, "remove_operator", operator.name)
    await record.append(store, entry, field=record.Field(OPERATORS, hashed))
    return operator


def is_token(token: str) -> bool:
    """Whether it has the form of an operator's token, and not of a player's."""
    return token.strip().startswith(_PREFIX)


async def by_token(store: Store, token: str) -> Operator | None:
    found = await store.connection.one(
        OPERATORS, "HGET", OPERATORS, secret_hash(token.strip()).hex()
    )
    return _decode(found) if found else None


async def everyone(store: Store) -> list[Operator]:
    return sorted((await _by_hash(store)).values(), key=lambda one: one.created_at)


async def named(store: Store, typed: str) -> tuple[str, Operator] | None:
    """Finds an operator by name, with the hash of their token."""
    wanted, found = spelling.fold(typed), (await _by_hash(store)).items()
    return next(((key, one) for key, one in found if spelling.fold(one.name) == wanted), None)


async def _by_hash(store: Store) -> dict[str, Operator]:
    stored = await store.connection.read_hash(OPERATORS)
    return {key.decode(): _decode(raw) for key, raw in stored.items()}
