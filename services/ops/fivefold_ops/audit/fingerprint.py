"""A small file that pins the history up to one moment. See docs/contributors/file-formats.md."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from fivefold import ids, times
from fivefold.features.games.check import Finding
from fivefold.features.games.events import Event
from fivefold.features.games.publish import digest_of, public_events
from fivefold.features.games.snapshot import Listing
from fivefold.store.replies import text
from fivefold_ops.audit.sketch import ITEM_BYTES, SKETCH_BYTES, Sketch
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import files
from fivefold_ops.io.text_file import Unreadable, text_of

KIND = "fivefold-fingerprint"
FORMAT = 1

# Far longer than a command lives, so no event that is older than this can still be on its way.
_SETTLED_MS = 60_000
_MAX_BYTES = 16 * 2**20
_GAME_BYTES, _VERSION_BYTES = 20, 4


class GameDigest(NamedTuple):
    """The digest of a game's first events."""

    game: str
    version: int
    digest: bytes
    moving: bool = False
    """Its version does not follow from the extent's time."""

    def item(self) -> bytes:
        return self.game.encode() + self.version.to_bytes(_VERSION_BYTES) + self.digest


class Extent(NamedTuple):
    """Which events a fingerprint covers.

    They are the games that the logs listed by `logs`: all of one that had ended, and of an open
    one what had settled by `at`, unless `moving` gives its version. So the file does not grow
    with the games that players have left open.
    """

    at: int
    logs: list[int]
    moving: dict[str, int] | None
    """None while the fingerprint is being taken."""

    def digest_of_game(self, listing: Listing, events: list[Event]) -> GameDigest | None:
        partition = ids.partition_of(listing.game)
        end = self.logs[partition] if partition < len(self.logs) else 0
        if listing.first > end or not events:
            return None
        version = settled = len(events)
        # The time matters too: removing entries from a log moves later ones forward.
        if not (listing.ended and listing.last <= end and events[-1].at <= self.at):
            settled = sum(event.at < self.at - _SETTLED_MS for event in events)
            if self.moving is not None:
                version = min(version, self.moving.get(listing.game, settled))
        if not version:
            return None
        try:
            digest = digest_of(public_events(listing.game, events)[:version])
        except (ValueError, LookupError, OverflowError):
            return None
        return GameDigest(listing.game, version, digest, version != settled)


class RecordDigest(Struct, frozen=True):
    """Of the first entries of the operators' record."""

    entries: int
    digest: str


class Fingerprint(Struct, frozen=True):
    kind: str
    format: int
    store: str
    at: str
    logs: list[int]
    moving: dict[str, int]
    games: int
    events: int
    digest: str
    sketch: bytes
    checksum: str = ""
    """Tells a damaged file from a changed history."""
    record: RecordDigest | UnsetType = UNSET

    @property
    def extent(self) -> Extent:
        return Extent(times.from_text(self.at), self.logs, self.moving)

    def sealed(self) -> "Fingerprint":
        content = msgspec.json.encode(replace(self, checksum=""), order="sorted")
        return replace(self, checksum=hashlib.sha256(content).hexdigest())

    def encode(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


def take(store: str, extent: Extent, digests: Iterable[GameDigest]) -> Fingerprint:
    """`digests` come in the order of their games' ids."""
    digest, sketch, moving = hashlib.sha256(), Sketch(), {}
    games = events = 0
    for one in digests:
        digest.update(one.item())
        sketch.toggle(one.item()[:ITEM_BYTES])
        games, events = games + 1, events + one.version
        if one.moving:
            moving[one.game] = one.version
    return Fingerprint(
        kind=KIND,
        format=FORMAT,
        store=store,
        at=times.to_text(extent.at),
        logs=extent.logs,
        moving=moving,
        games=games,
        events=events,
        digest=digest.hexdigest(),
        sketch=bytes(sketch),
    ).sealed()


def read(name: str) -> Fingerprint:
    try:
        with files.reading(name) as file:
            content = text_of(file, _MAX_BYTES)
        fields = msgspec.json.decode(content, type=dict[str, object])
        if fields.get("kind") != KIND:
            raise Unreadable("it was not written by `fivefold audit --save`")
        if isinstance(version := fields.get("format"), int) and version > FORMAT:
            raise Unreadable(f"it has format {version}; upgrade Fivefold")
        # A program that has saved it again may spell its time and its numbers differently.
        saved = msgspec.convert(fields, Fingerprint, strict=False)
        saved = replace(saved, at=times.to_text(times.from_text(saved.at)))
        if saved != saved.sealed() or len(saved.sketch) != SKETCH_BYTES:
            raise Unreadable("it has been damaged or edited; use another copy")
    except (Unreadable, msgspec.DecodeError, ValueError, OverflowError, RecursionError) as error:
        raise CannotRun(f"Cannot use {name} as a fingerprint: {error}.") from None
    return saved


def compare(saved: Fingerprint, now: Fingerprint, items_now: Iterable[bytes]) -> Iterator[Finding]:
    """`items_now` is read only if there is a difference to name."""
    if saved.store != now.store:
        yield Finding(None, None, "fingerprint", f"store {saved.store}", f"store {now.store}")
    if saved.digest == now.digest:
        return
    differing = set(Sketch(saved.sketch).differences(Sketch(now.sketch)))
    present = differing.intersection(item[:ITEM_BYTES] for item in items_now)
    before, after = (dict(map(_named, items)) for items in (differing - present, present))
    for game in sorted(before | after):
        version = (before.get(game) or after[game])[0]
        expected, found = (_events_of(side.get(game)) for side in (before, after))
        yield Finding(game, version or None, "fingerprint", expected, found)
    expected, found = (
        f"{one.games} games and {one.events} events with digest {one.digest}"
        for one in (saved, now)
    )
    yield Finding(None, None, "fingerprint", f"{expected} up to {saved.at}", found)


def _named(item: bytes) -> tuple[str, tuple[int, bytes]]:
    split = _GAME_BYTES + _VERSION_BYTES
    return text(item[:_GAME_BYTES]), (int.from_bytes(item[_GAME_BYTES:split]), item[split:])


def _events_of(summary: tuple[int, bytes] | None) -> str:
    return f"{summary[0]} events with digest {summary[1].hex()}..." if summary else "no such game"
