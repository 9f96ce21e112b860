"""Which player an operator means."""

import unicodedata

from fivefold import times
from fivefold.api.problems import Refusal
from fivefold.features.players import accounts, search
from fivefold.features.players.account import Account
from fivefold.runtime.text import encodable
from fivefold.store.opening import Store

_SUGGESTIONS = 10


async def find_player(store: Store, typed: str) -> tuple[Account, list[Account]]:
    """The one who is meant, and others who differ from them only in spelling.

    A name that fits several, or only in part, raises a `Refusal` that lists them.
    """
    if account := await accounts.get(store, cleaned(typed)):
        return account, []
    login, shown = encodable(typed), repr(typed.strip())
    namesakes = await accounts.spelled_like(store, login)
    if account := await accounts.by_login(store, login):
        return account, [other for other in namesakes if other.id != account.id]
    found = namesakes or await search.guests_named(store, cleaned(login))
    if len(found) == 1:
        return found[0], []
    if found:
        detail = f"{shown} fits {len(found)} players: {listing(found)}. Give an id."
        raise Refusal("invalid_request", detail)
    similar = await _similar(store, login, _SUGGESTIONS)
    hint = f" Similar names: {listing(similar)}." if similar else ""
    detail = f"There is no player {shown}. Give an id, a name or an e-mail address.{hint}"
    raise Refusal("not_found", detail)


async def candidates(store: Store, typed: str, limit: int) -> list[Account]:
    """Finds players by id, by a guest's name or by a part of a name, banned ones included."""
    by_id = await accounts.get_many(store, [cleaned(typed)])
    guests = await search.guests_named(store, cleaned(typed))
    return [*by_id.values(), *guests, *await _similar(store, typed, limit)][:limit]


def listing(found: list[Account]) -> str:
    return ", ".join(
        f"{account.name} ({account.id}, joined {times.to_text(account.created_at)[:10]})"
        for account in sorted(found, key=lambda account: account.created_at)
    )


def cleaned(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed).strip().strip("\"'\ufeff").lower()


async def _similar(store: Store, typed: str, limit: int) -> list[Account]:
    if not typed.strip():
        return []
    return (await search.search(store, typed, b"", limit, with_hidden=True))[0]
