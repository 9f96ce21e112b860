"""Holds the operators' record against the games, and against what is derived from it."""

import hashlib
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from fivefold import ids
from fivefold.api.problems import Refusal
from fivefold.engine import streams
from fivefold.features.boards.best_cards import card_logs, cards_in
from fivefold.features.boards.rows import BoardRow
from fivefold.features.findings import Faults
from fivefold.features.games.check import Finding
from fivefold.features.moderation import actions, keys, record, standings
from fivefold.features.moderation.actions import Closing, Correction, Standing
from fivefold.features.moderation.champions import ROWS_KEPT
from fivefold.features.moderation.counted import void_seats
from fivefold.store import reads, replies
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store

_Closed = dict[str, tuple[Closing, set[tuple[str, str]]]]
"""By month: its closing, and the seats that were void then."""


async def check_record(store: Store) -> Faults:
    hashes = (keys.STANDINGS, keys.CLOSED_MONTHS, keys.OPERATORS)
    last, *stored = await reads.read_atomically(
        store, [(reads.LAST_ID, record.LOG.stream), *(("HGETALL", key) for key in hashes)]
    )
    end = streams.number_of(last) if isinstance(last, bytes) else 0
    faults, closed, operators = Faults(), _Closed(), set[str]()
    latest: dict[str, Correction] = {}
    passed = 0
    async for number, action in record.walk(store, 0, end):
        faults.add(_missing(passed, number - 1))
        passed = number
        if one := action.correction:
            faults.add([found async for found in _check_correction(store, one, latest)])
            latest[one.game] = one
        elif action.closing:
            closed[action.target] = action.closing, void_seats(latest.values())
        elif action.type == "reopen_month":
            closed.pop(action.target, None)
        elif action.type in ("add_operator", "remove_operator"):
            (operators.add if action.type == "add_operator" else operators.discard)(action.target)
    faults.add(_missing(passed, end))

    games, months, tokens = (
        {replies.text(name): value for name, value in replies.fields_in(one).items()}
        if isinstance(one, list)
        else {}
        for one in stored
    )
    for game in sorted(latest.keys() | games.keys()):
        expected = _standing_after(latest, game)
        if expected != _decoded(games.get(game)):
            faults.add([Finding(game, None, "record", str(expected), "another standing")])
    faults.add(_differences("closed months", sorted(closed), sorted(months)))
    faults.add(_differences("operators", sorted(operators), sorted(map(_name, tokens.values()))))
    faults.add([found async for found in _check_closings(store, closed)])
    faults.checked["actions"] = end
    return faults


async def digest_of_record(store: Store, end: int) -> str:
    digest = hashlib.sha256()
    async for page in streams.walk(store, record.LOG.stream, 0, end):
        for entry_id, fields in page:
            digest.update(b"%s %d %s" % (entry_id, len(fields[1]), fields[1]))
    return digest.hexdigest()


def _missing(passed: int, last: int) -> Iterator[Finding]:
    if passed < last:
        which = f"entry {last}" if passed + 1 == last else f"entries {passed + 1} to {last}"
        yield Finding(None, None, "record", which, "nothing readable")


def _differences(what: str, expected: list[str], found: list[str]) -> Iterator[Finding]:
    if expected != found:
        yield Finding(None, None, "record", f"the {what} {expected}", str(found))


def _standing_after(latest: dict[str, Correction], game: str) -> Standing:
    return latest[game].after if game in latest else standings.COUNTED


def _decoded(stored: bytes | None) -> Standing | None:
    with suppress(msgspec.DecodeError):
        return standings.COUNTED if stored is None else actions.decode_standing(stored)
    return None


def _name(operator: bytes) -> str:
    with suppress(ValueError, LookupError, TypeError):
        return str(msgspec.msgpack.decode(operator)[0])
    return "unreadable"


async def _check_correction(
    store: Store, one: Correction, latest: dict[str, Correction]
) -> AsyncIterator[Finding]:
    if (expected := _standing_after(latest, one.game)) != one.before:
        yield Finding(one.game, None, "record", f"a change from {expected}", str(one.before))
    facts = None
    with suppress(Damaged, Refusal):
        facts = await standings.uncorrected(store, one.game)
    if not facts or one != replace(facts, follows=one.follows, before=one.before, after=one.after):
        yield Finding(one.game, None, "record", "the game's own end", "another in the record")


async def _check_closings(store: Store, closed: _Closed) -> AsyncIterator[Finding]:
    """Each closed board is worked out again from the logs, down to its last recorded row."""
    best: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    ends = {month: [*closing.logs, closing.imported] for month, (closing, _) in closed.items()}
    for number, log in enumerate(card_logs(store) if closed else ()):
        async for page in streams.walk(store, log.stream, 0, max(e[number] for e in ends.values())):
            for entry_id, fields in page:
                with suppress(msgspec.DecodeError, ValueError, OverflowError):
                    cards = cards_in(log.decode(fields[1]), store.time_zone)
                    for (player, rules, month), row in cards:
                        if (
                            month in closed
                            and streams.number_of(entry_id) <= ends[month][number]
                            and _belongs(row, rules, *closed[month])
                        ):
                            rows = best[month, rules]
                            rows[player] = min(rows.get(player, "~"), str(row))
    boards = {(month, rules) for month, (closing, _) in closed.items() for rules in closing.tops}
    for month, rules in sorted(boards | best.keys()):
        closing = closed[month][0]
        recorded = {*closing.tops.get(rules, ()), *closing.left_out.get(rules, ())}
        if differing := sorted(recorded ^ set(best[month, rules].values())):
            expected = f"the close of {rules}/{month} as the logs give it"
            yield Finding(None, None, "record", expected, f"a difference at {differing[0]}")


def _belongs(row: BoardRow, rules: str, closing: Closing, void: set[tuple[str, str]]) -> bool:
    top = closing.tops.get(rules, [])
    is_high = len(top) < ROWS_KEPT or str(row) <= top[-1]
    return is_high and (row.game, row.player) not in void and not ids.is_bot(row.player)
