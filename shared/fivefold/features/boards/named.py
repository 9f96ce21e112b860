"""Named boards, as the store lists them. Only whoever builds or audits one needs its plugin."""

import msgspec
from msgspec import Struct

from fivefold.api import views
from fivefold.engine.projections import Kind, Projection
from fivefold.features.boards.rows import BOARD_FAMILIES
from fivefold.store.meta import write_even_if_full
from fivefold.store.opening import Store

LISTINGS = "fivefold:{r}:named"
PREFIX = "boards/"

_FAMILIES: dict[str, Kind] = {**BOARD_FAMILIES, "tally": "hash"}


class Listing(Struct, frozen=True):
    name: str
    titles: dict[str, str]
    combine: str
    periods: list[views.PeriodKind]
    version: str
    """That of the plugin which the ranking service runs."""
    built: str = ""
    """That of the plugin which made the live generation."""
    stopped: str = ""
    at_least: int = 1

    @property
    def is_ready(self) -> bool:
        return self.built == self.version

    def view(self) -> views.NamedBoardInfo:
        return views.NamedBoardInfo(
            name=self.name,
            titles=self.titles,
            combine=self.combine,
            periods=self.periods,
            building=not self.is_ready and not self.stopped,
            stopped=bool(self.stopped),
            at_least=self.at_least,
        )


_decode = msgspec.json.Decoder(Listing).decode


def projection_of(name: str, board: object = None) -> Projection:
    return Projection(PREFIX + name, _FAMILIES, namespace=f"{PREFIX}{name}/", source=board)


def lease_of(name: str, version: str) -> str:
    return f"{PREFIX}{name}/{version}"


async def read_all(store: Store) -> dict[str, Listing]:
    found = map(_decode, await store.connection.one(LISTINGS, "HVALS", LISTINGS))
    return {one.name: one for one in sorted(found, key=lambda one: one.name)}


async def read(store: Store, name: str) -> Listing | None:
    found = await store.connection.one(LISTINGS, "HGET", LISTINGS, name)
    return _decode(found) if found else None


async def write(store: Store, listing: Listing) -> None:
    """Stores a listing, even in a full store, since a board is followed only once it is listed."""
    stored = msgspec.json.encode(listing).decode()
    await write_even_if_full(store.connection, "HSET", LISTINGS, listing.name, stored)
