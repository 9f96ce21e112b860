"""The record of operators' actions: one stream, which is only ever appended to."""

import hashlib
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from fivefold import ids, times
from fivefold.api import operators as views
from fivefold.api.problems import invalid
from fivefold.api.rule_sets import public_rules
from fivefold.api.views import Page
from fivefold.engine import streams
from fivefold.engine.streams import Entry
from fivefold.engine.subscription import Log
from fivefold.features.moderation import actions
from fivefold.features.moderation.actions import Act, Action, Correction
from fivefold.features.players import accounts
from fivefold.features.players.keys import ACTIONS
from fivefold.rules import RuleSet
from fivefold.store.connection import Script
from fivefold.store.opening import Store

LOG = Log("actions", ACTIONS, actions.decode, order=1)

_APPEND = Script(__file__, "append")


class Field(NamedTuple):
    """A hash's field that changes together with an entry. With no value, it is deleted."""

    hash: str
    name: str
    value: bytes = b""


def action(store: Store, act: Act, kind: views.ActionType, target: str, **details: Any) -> Action:
    return Action(
        at=store.clock.now(),
        operator=act.operator,
        via=act.via,
        type=kind,
        target=target,
        reason=act.reason,
        decided_at=act.decided_at,
        **details,
    )


async def note(store: Store, act: Act, kind: views.ActionType, target: str = "") -> None:
    """Records an action. Call it first, so that no action goes unrecorded."""
    await append(store, action(store, act, kind, target))


async def append(
    store: Store, entry: Action, after: int | None = None, field: Field | None = None
) -> bool:
    """Appends an action. If the record no longer ends at `after`, it only returns False."""
    key, name, value = field or Field(ACTIONS, "")
    args = ("" if after is None else f"0-{after}", actions.encode(entry), name, value)
    return bool(await store.connection.run(_APPEND, [ACTIONS, key], args, confirmed=True))


async def end(store: Store) -> int:
    return await streams.end(store, ACTIONS)


async def walk(store: Store, after: int, until: int) -> AsyncIterator[tuple[int, Action]]:
    async for page in streams.walk(store, ACTIONS, after, until):
        for numbered in readable(page):
            yield numbered


async def mentioning(store: Store, player: str) -> AsyncIterator[tuple[int, Action]]:
    """The entries in which a player's id occurs. No other is decoded."""
    async for page in streams.walk(store, ACTIONS, 0, await end(store)):
        for numbered in readable([entry for entry in page if player.encode() in entry[1][1]]):
            yield numbered


async def read_page(store: Store, cursor: str, limit: int) -> Page[views.Action]:
    """The newest first."""
    if cursor and not (cursor.isascii() and cursor.isdecimal() and len(cursor) < 16):
        raise invalid("cursor", "is not one that the record gave")
    last = min(int(cursor or 10**16), await end(store))
    after = max(0, last - limit)
    items = [view(number, one) async for number, one in walk(store, after, last)]
    return Page(items[::-1], str(after) if after else None)


async def name_targets(store: Store, found: list[views.Action]) -> None:
    """Adds the names that the actions' targets have now."""
    on_players = [
        one
        for one in found
        if ids.is_player_id(one.target) and not one.type.endswith(("operator", "rules"))
    ]
    players = await accounts.players(store, (one.target for one in on_players), unmasked=True)
    for one in on_players:
        one.player = players[one.target]


def readable(entries: list[Entry]) -> list[tuple[int, Action]]:
    """Decodes the entries that can be read. `fivefold audit` reports the others."""
    found = []
    for entry_id, fields in entries:
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            found.append((streams.number_of(entry_id), actions.decode(fields[1])))
    return found


def view(number: int, one: Action) -> views.Action:
    until, decided_at = (times.to_text(at) if at else None for at in (one.until, one.decided_at))
    return views.Action(
        number=number,
        at=times.to_text(one.at),
        operator=one.operator,
        via=one.via,
        type=one.type,
        target=one.target,
        reason=one.reason,
        until=until,
        decided_at=decided_at,
        voids=_voids(one.correction) if one.correction and one.type != "unrate" else None,
        rules=public_rules(RuleSet(one.rules)) if one.rules else None,
        id=id_of(one.type, one.target, one.decided_at or one.at),
    )


def id_of(kind: views.ActionType, target: str, decided_at: int) -> str:
    """Unlike its number, an action's id names it in every copy of the store."""
    return hashlib.sha256(f"{kind} {target} {decided_at}".encode()).hexdigest()[:12]


def _voids(one: Correction) -> views.Voids:
    after, players = one.after, one.players
    whole_for = None if after.voided_for is None else [players[seat] for seat in after.voided_for]
    return views.Voids(after.voided, [players[seat] for seat in after.disqualified], whole_for)
