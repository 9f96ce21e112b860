"""Imports players. Each account's id follows from the old site's, so a repeat finds it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from fivefold import ids
from fivefold.api.problems import Refusal
from fivefold.batches import batched
from fivefold.features.imports.identities import LEFT_OUT, Identities, Kind
from fivefold.features.moderation import record
from fivefold.features.players import accounts, claims, index, names, old_passwords
from fivefold.features.players.account import Account
from fivefold.runtime.tasks import all_of, outcomes
from fivefold.store.opening import Store
from fivefold_ops.errors import CannotRun
from fivefold_ops.importing import cells
from fivefold_ops.importing.report import (
    OVERTAKEN,
    Plan,
    Reading,
    Remark,
    Report,
    check_room,
    quoted,
)
from fivefold_ops.importing.sheet import Columns, Row
from fivefold_ops.io import output

COLUMNS = Columns(
    needed=["name"],
    optional=["id", "email", "password_hash", "joined"],
    aliases={"email_address": "email", "joined_at": "joined", "date_joined": "joined"},
)

_KINDS: tuple[Kind, ...] = ("id", "name", "email")
# Moves wait while Redis runs a batch.
_ROWS_PER_BATCH = 100


class _Newcomer(NamedTuple):
    line: int
    account: Account
    keys: dict[Kind, bytes]


class _Checked(NamedTuple):
    faults: list[str]
    account: Account | None = None
    """The account to make, if there is one."""
    claims: Sequence[str] = ()
    """Its entries in the index that no other account may have."""


async def import_players(store: Store, plan: Plan, reserved: tuple[str, ...]) -> Report:
    work = _Import(store, plan, await Identities.open(store), reserved)
    with output.bar("Checking"):
        plan.dates.learn_order(row.cells["joined"] for row in plan.sheet)
        for rows in batched(plan.sheet, _ROWS_PER_BATCH):
            await work.check(rows)
    if work.report.may_write(plan):
        await work.write()
    return work.report


class _Import:
    def __init__(
        self, store: Store, plan: Plan, identities: Identities, reserved: tuple[str, ...]
    ) -> None:
        self.report = Report()
        self._store, self._plan, self._identities = store, plan, identities
        self._clean_name = partial(names.clean_name, reserved=reserved)
        self._newcomers: list[_Newcomer] = []
        self._learned: dict[bytes, str] = {}
        """Identities to store, besides those of the newcomers."""
        self._lines: dict[str, int] = {}
        """The line that has each player, and each entry that two accounts cannot share."""
        self._holders: dict[bytes, Account] = {}
        """The player whom each of the file's identities stands for."""
        self._skipped: list[tuple[str, dict[Kind, bytes]]] = []
        """The name and the identities of each bad row."""

    async def check(self, rows: list[Row]) -> None:
        keys = list(map(self._keys_of, rows))
        stored = await self._identities.read(key for some in keys for key in some.values())
        unknown = {
            _player_id(own): own for own in keys if "name" in own and _main(own) not in stored
        }
        # An identity is stored before its account, so one that has none stands for nobody.
        found = await accounts.get_many(self._store, [*stored.values(), *unknown])
        # A restore that undoes an import loses its identities, but keeps the erased accounts.
        for player in unknown.keys() & found.keys():
            lost = {key: player for key in unknown[player].values() if key not in stored}
            stored |= lost
            self._learned |= lost
        known = {key: found[player] for key, player in stored.items() if player in found}
        self._holders |= known
        checks = (self._check(row, own, known) for row, own in zip(rows, keys, strict=True))
        for row, own, (faults, account, entries) in zip(
            rows, keys, await all_of(checks), strict=True
        ):
            self.report.rows += 1
            if account and not faults and not (faults := self._claim(row, account, entries)):
                self.report.new += 1
                self._newcomers.append(_Newcomer(row.line, account, own))
                self._holders |= dict.fromkeys(own.values(), account)
                self._note_password(row, account)
            if faults:
                self.report.refuse(row.line, *faults)
                self._skipped.append((row.cells["name"], own))

    async def write(self) -> None:
        self._learned = dict.fromkeys(self._left_out(), LEFT_OUT) | self._learned
        if self._learned:
            await self._remember(self._learned)
        if self._newcomers:
            await record.note(self._store, self._plan.act, "import_players")
        with output.bar("Importing") as progress:
            for some in batched(self._newcomers, _ROWS_PER_BATCH):
                await check_room(self._store, self.report)
                await self._create(some)
                progress(self.report.imported, self.report.new)

    def _left_out(self) -> Iterator[bytes]:
        """Yields the identities of the skipped rows, whose results must go to nobody else."""
        for name, keys in self._skipped:
            yield from (key for key in keys.values() if key not in self._holders)
            holders = {kind: self._holders.get(key) for kind, key in keys.items()}
            if holder := holders.get("name"):
                is_theirs = holders["id"] == holder if "id" in keys else name == holder.name
                if not is_theirs:
                    yield self._identities.key("twin", name)

    def _keys_of(self, row: Row) -> dict[Kind, bytes]:
        typed = row.cells | {"id": Reading(row).optional("id", cells.old_id) or ""}
        return {kind: self._identities.key(kind, typed[kind]) for kind in _KINDS if typed[kind]}

    async def _check(
        self, row: Row, keys: dict[Kind, bytes], known: dict[bytes, Account]
    ) -> _Checked:
        if not row.flaw and (earlier := {k: known[key] for k, key in keys.items() if key in known}):
            return _Checked(self._check_repeat(row, keys, earlier))
        reading = Reading(row)
        name = reading.needed("name", _as_typed(self._clean_name))
        email = reading.optional("email", _as_typed(names.clean_email))
        reading.optional("id", cells.old_id)
        joined = reading.optional("joined", self._plan.dates.read)
        if reading.faults or not name:
            return _Checked(reading.faults)
        password = None
        with suppress(ValueError):
            password = old_passwords.stored_form(row.cells["password_hash"])
        account = Account(
            id=_player_id(keys),
            name=name,
            created_at=joined or self._store.clock.now(),
            email=email,
            password=password,
        )
        entries = claims.made_by(None, account)
        for entry in entries:
            if set(await index.holders(self._store, entry)) - {account.id}:
                return _Checked([f"{_clash(row, entry)} a player who is here already."])
        return _Checked([], account, entries)

    def _check_repeat(
        self, row: Row, keys: dict[Kind, bytes], earlier: dict[Kind, Account]
    ) -> list[str]:
        """Checks a row that shares its id, name or address with a player of an earlier import."""
        kind, account = next(iter(earlier.items()))
        # The earlier file may have had no ids.
        had_no_id = "name" in keys and account.id == ids.player_id(keys["name"])
        differing = [
            one
            for one in keys
            if earlier.get(one) != account and not (one == "id" and had_no_id and kind != "id")
        ]
        if differing:
            return [
                f"`{kind}` {quoted(row.cells[kind])} was imported before, with another"
                f" `{differing[0]}`. An import changes no player."
            ]
        if (line := self._lines.setdefault(account.id, row.line)) != row.line:
            return [f"`{kind}` {quoted(row.cells[kind])} belongs to the player on line {line}."]
        if kind != "id" and "id" in keys:
            self._learned[keys["id"]] = account.id
        self.report.erased += account.erased
        self.report.existing += not account.erased
        return []

    def _claim(self, row: Row, account: Account, entries: Sequence[str]) -> list[str]:
        """Reserves an account's id, name and address, or says which row above has them."""
        for entry in entries:
            if entry in self._lines:
                return [f"{_clash(row, entry)} the player on line {self._lines[entry]}."]
        if line := self._lines.get(account.id):
            return [f"`id` {quoted(row.cells['id'])} belongs to the player on line {line}."]
        self._lines |= dict.fromkeys([*entries, account.id], row.line)
        return []

    def _note_password(self, row: Row, account: Account) -> None:
        if row.cells["password_hash"] and not account.password:
            try:
                old_passwords.stored_form(row.cells["password_hash"])
            except ValueError as error:
                reason = f"`password_hash` {error}, so this player must reset their password."
                self.report.notes.append(Remark(row.line, reason))

    async def _create(self, some: list[_Newcomer]) -> None:
        await self._remember({key: one.account.id for one in some for key in one.keys.values()})
        made = await outcomes(accounts.create(self._store, one.account) for one in some)
        for one, outcome in zip(some, made, strict=True):
            if isinstance(outcome, Refusal):
                self.report.new -= 1
                self.report.refuse(one.line, "Somebody has just taken this name or address.")
                await self._remember(dict.fromkeys(one.keys.values(), LEFT_OUT))
            elif isinstance(outcome, BaseException):
                raise outcome
            else:
                self.report.imported += outcome

    async def _remember(self, players: dict[bytes, str]) -> None:
        if not await self._identities.write(players):
            raise CannotRun(OVERTAKEN)


def _main(keys: dict[Kind, bytes]) -> bytes:
    return keys.get("id") or keys["name"]


def _player_id(keys: dict[Kind, bytes]) -> str:
    return ids.player_id(_main(keys))


def _as_typed(clean: Callable[[str], str]) -> Callable[[str], str]:
    """Turns a refusal, which names its field, into the `ValueError` that `Reading` takes."""

    def read(text: str) -> str:
        try:
            return clean(text)
        except Refusal as refusal:
            raise ValueError(refusal.detail.partition("` ")[2].removesuffix(".")) from None

    return read


def _clash(row: Row, entry: str) -> str:
    kind = index.kind(entry)
    column = "email" if kind == index.EMAIL else "name"
    verb = "is taken by" if kind == column else "looks like that of"
    return f"`{column}` {quoted(row.cells[column])} {verb}"
