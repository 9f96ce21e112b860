"""Checks imported results. They have no moves, so each is held to its id and its rule set."""

from collections.abc import Iterator, Mapping
from contextlib import closing

from fivefold.features.findings import Faults, checked_pages, scratch_database
from fivefold.features.games.check import Finding
from fivefold.features.imports import history, totals
from fivefold.features.imports.history import Imported
from fivefold.features.players import accounts
from fivefold.features.rule_sets import catalogue
from fivefold.features.rule_sets.catalogue import Listed
from fivefold.store.opening import Store

_CHECK = "import"


async def check_imports(store: Store) -> Faults:
    faults, end, players = Faults(), await history.end(store), set[str]()
    listed = await catalogue.read_all(store)
    with closing(scratch_database("CREATE TABLE seen (id PRIMARY KEY) WITHOUT ROWID")) as scratch:
        async for page in checked_pages(
            store, history.LOG.stream, end, history.decode, _CHECK, faults
        ):
            players.update(
                await accounts.read_stored(store, {one.player for one in page.values()} - players)
            )
            for one in page.values():
                flaws = list(_flaws(one, listed, players))
                if not scratch.execute("INSERT OR IGNORE INTO seen VALUES (?)", [one.id]).rowcount:
                    flaws.append(("one entry in the log", "more"))
                faults.add(Finding(one.id, None, _CHECK, *flaw) for flaw in flaws)
    faults.checked[history.LOG.name] = end
    return faults


def _flaws(
    one: Imported, listed: Mapping[str, Listed], players: set[str]
) -> Iterator[tuple[str, str]]:
    """Yields what was expected, and what was found."""
    if not 0 < one.finished_at <= one.imported_at < 10**13:
        yield "an end before its import", f"{one.finished_at} and {one.imported_at}"
    elif one.id != history.id_of(one.player, one.rules, one.total, one.finished_at, one.nth):
        yield "the player, rules, score and time that its id was made from", "others"
    if one.player not in players:
        yield f"an account for the player {one.player}", "none"
    if one.rules not in listed or one.total not in totals.possible(listed[one.rules].rules):
        yield f"a total that {one.rules} can give", str(one.total)
