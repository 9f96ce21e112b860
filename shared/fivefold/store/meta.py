"""What a store says about itself, in the hash `keys.META`. This is a storage contract."""

from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from fivefold.store import keys
from fivefold.store.connection import Connection, Script
from fivefold.store.errors import Damaged
from fivefold.store.replies import fields_in

FORMAT = 3

RESTORING = "restoring"
UPGRADING = "upgrading"
"""While a migration is unfinished, the format that it began from."""
EPOCHS = "epochs"
ANCHORED = "anchored"
ARCHIVE = "archive"
"""The id of its archive, from just before anything first leaves Redis."""
EMBEDDED_ARCHIVE = "embedded_archive"
"""The URL of an embedded store's own archive, for processes that name only its socket."""
BACKED_UP_AT = "backed_up_at"
"""The time of the last backup that was finished, and had the archive's part too."""
BACKUP_FAILURE = "backup_failure"
"""Why a scheduled backup has failed since then."""

_SMALL_WRITE = Script(__file__, "small_write")


class Epoch(Struct, array_like=True, frozen=True):
    """A store's life since its history was set back, by a restore or a repair."""

    began: int
    """When, which also serves as its name. The store's first life is epoch 0."""
    source: int
    """The time of the backup that it began from, or for a repair `began`."""
    ends: tuple[int, ...]
    """How much of each partition's log it shares with the epoch before."""


class Meta(NamedTuple):
    format: int
    """No version of Fivefold with a lower one opens the store."""
    data_format: int
    """It is lower than `format` while a migration is unfinished."""
    id: str
    partitions: int
    time_zone: str
    epochs: tuple[Epoch, ...]
    flags: frozenset[str]
    """Which of `RESTORING` and `ANCHORED` are set."""
    embedded_archive: str | None = None


def epoch_of(epochs: tuple[Epoch, ...]) -> int:
    return epochs[-1].began if epochs else 0


def last_restore(epochs: tuple[Epoch, ...]) -> int:
    return epoch_of(tuple(epoch for epoch in epochs if epoch.source != epoch.began))


async def read(connection: Connection) -> Meta | None:
    return parse(await connection.peek(keys.META, "HGETALL", keys.META))


async def write_even_if_full(
    connection: Connection,
    command: str,
    key: str,
    *args: str | bytes | int,
    confirmed: bool = False,
) -> Any:
    """Writes to a full store. It is for the few bytes needed before the archiver can make room."""
    return await connection.run(_SMALL_WRITE, [key], [command, *args], confirmed=confirmed)


def parse(pairs: list[bytes]) -> Meta | None:
    if not pairs:
        return None
    try:
        fields = fields_in([text.decode() for text in pairs])
        flags = frozenset(fields.keys() & {RESTORING, ANCHORED})
        if RESTORING in flags:
            # A restore sets its flag before the settings.
            return Meta(FORMAT, FORMAT, "", 0, "", (), flags)
        epochs = msgspec.json.decode(fields.get(EPOCHS, "[]"), type=tuple[Epoch, ...])
        return Meta(
            format=int(fields["format"]),
            data_format=int(fields.get(UPGRADING, fields["format"])),
            id=fields["id"],
            partitions=int(fields["partitions"]),
            time_zone=fields["time_zone"],
            epochs=epochs,
            flags=flags,
            embedded_archive=fields.get(EMBEDDED_ARCHIVE),
        )
    except (KeyError, ValueError) as error:
        raise Damaged(f"The store's settings in {keys.META} are damaged: {error}") from None
