"""How much a backup holds, as `backup` and `restore` report it."""

from collections import Counter
from typing import Any

from msgspec import Struct, field
from msgspec.structs import asdict

from fivefold import declared
from fivefold.api.operators import Action
from fivefold_ops.io.output import counted


class Tally(Struct, omit_defaults=True):
    """What some chunks hold, and the damage that was met on the way."""

    counts: dict[str, int] = {}
    warnings: list[str] = []
    lost: list[str] = []
    """The games that could not be read."""

    def __getitem__(self, name: str) -> int:
        return self.counts.get(name, 0)

    def __setitem__(self, name: str, count: int) -> None:
        self.counts[name] = count

    def add(self, other: "Tally") -> None:
        for name, count in other.counts.items():
            self[name] += count
        self.warnings += other.warnings
        self.lost += other.lost


class Amounts(Struct):
    file: str
    at: str
    """When the backup was taken."""
    games: int = 0
    events: int = 0
    accounts: int = 0
    plain: Counter[str] = field(default_factory=Counter)
    """Plain aggregates, by their partitions' names."""

    def as_json(self) -> dict[str, Any]:
        fields = asdict(self)
        del fields["plain"]
        return fields | {name: self.plain[name] for name in declared.plain()}

    def in_words(self) -> str:
        plain = (counted(self.plain[name], one.noun) for name, one in declared.plain().items())
        parts = ", ".join([counted(self.games, "game"), counted(self.events, "event"), *plain])
        return f"{parts} and {counted(self.accounts, 'account')}"


class Kept(Struct):
    """The backups in a folder, after one was added."""

    backups: int
    oldest: str
    deleted: int


class Saved(Amounts):
    warnings: list[str] = []
    """Damage that was met on the way. The rest is in the file."""
    lacks: str = ""
    """What is missing, if the archive could not be read."""
    added_bytes: int | None = None
    """What a folder has been given."""
    kept: Kept | None = None

    @classmethod
    def of(cls, file: str, at: str, tally: Tally, lacks: str = "") -> "Saved":
        return cls(
            file=file,
            at=at,
            games=tally["games"],
            events=tally["events"],
            accounts=tally["accounts"],
            plain=Counter({name: tally[name] for name in declared.plain()}),
            warnings=tally.warnings,
            lacks=lacks,
        )


class Skipped(Struct):
    action: Action
    why: str


class Restored(Amounts):
    reseeded: int = 0
    not_reseeded: list[str] = []
    warning: str = ""
    deliveries_paused: bool = True
    reapplied: list[Action] = []
    """The erasures and bans from after the backup."""
    skipped: list[Skipped] = []
