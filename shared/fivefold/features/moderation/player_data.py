"""All that is held about one player, as one JSON object. It is written piece by piece."""

from collections.abc import AsyncIterator

import msgspec
from msgspec.structs import asdict

from fivefold import times
from fivefold.engine import streams
from fivefold.features.games import history
from fivefold.features.games.publish import public_events
from fivefold.features.invitations import history as invitations
from fivefold.features.moderation import game_search, record
from fivefold.features.moderation.overview import Summary
from fivefold.features.players import inbox, profiles
from fivefold.features.players.accounts import Account
from fivefold.features.pools import history as pools
from fivefold.features.ratings import history as ratings
from fivefold.features.tournaments import history as tournaments
from fivefold.features.tournaments.publish import public_event
from fivefold.rules import RULES
from fivefold.store.opening import Store

_PAGE = 100
_UNTOLD = {"reason": None}
_encode = msgspec.json.encode


async def export(store: Store, account: Account) -> AsyncIterator[bytes]:
    """Secrets and their hashes are left out, and so is all that identifies other people."""
    [stats] = await profiles.read_stats(store, [account.id])
    waiting = account.confirmation and account.confirmation.email
    own = {
        "pending_email": None if waiting == account.email else waiting,
        "blocked": account.blocked,
        "external": bool(account.external),
        "reminders": account.reminders or None,
    }
    head = {"kind": "fivefold-player", "format": 1, "at": times.to_text(store.clock.now())}
    [rated] = await ratings.read_views(store, [account.id])
    search = (await pools.read(store, [account.id])).get(account.id)
    held = {"stats": stats, "ratings": rated, "search": search and search.pool._asdict()}
    yield _encode(head | {"account": asdict(Summary.of(account)) | own} | held)[:-1]
    for name, items in (
        ("rivals", _rivals),
        ("rating_changes", _rating_changes),
        ("games", _games),
        ("inbox", _inbox),
        ("invitations", _invitations),
        ("tournaments", _tournaments),
        ("actions", _actions),
    ):
        yield b',\n"%s":[' % name.encode()
        joint = b"\n"
        async for item in items(store, account.id):
            yield joint + _encode(item)
            joint = b",\n"
        yield b"]"
    yield b"}\n"


async def _rivals(store: Store, player: str) -> AsyncIterator[object]:
    after = ""
    while page := await profiles.read_rivals(store, player, after, _PAGE):
        for rival, (wins, ties, losses) in page.items():
            yield {"opponent": rival, "wins": wins, "ties": ties, "losses": losses}
        after = max(page)


async def _rating_changes(store: Store, player: str) -> AsyncIterator[object]:
    for rules in RULES:
        before = None
        while changes := await ratings.read_changes(store, player, rules, before, _PAGE):
            for change in changes:
                yield {"rules": rules} | asdict(change.view())
            before = changes[-1].number


async def _games(store: Store, player: str) -> AsyncIterator[object]:
    async for game in game_search.walk(store, game_search.Search(player)):
        seats = [asdict(seat) | {"player": seat.player.id} for seat in game.seats]
        events = [] if game.status == "damaged" else await history.read_events(store, game.id)
        yield asdict(game) | {"seats": seats, "events": events and public_events(game.id, events)}


async def _inbox(store: Store, player: str) -> AsyncIterator[object]:
    before = ""
    while rows := (await inbox.read_rows(store, player, before, _PAGE, ""))[0]:
        for row in rows:
            yield row._asdict() | {"at": times.to_text(row.at)}
        before = str(rows[-1])


async def _invitations(store: Store, player: str) -> AsyncIterator[object]:
    """Those that the player made or took. An id would let its reader take an open one."""
    log = invitations.PARTITION.log
    archived = await streams.archived_end(store, log)
    query = "SELECT id FROM invitations WHERE maker = ? OR taker = ? ORDER BY made_at"
    ids = [one for (one,) in await store.archive.fetch(query, player, player)] if archived else []
    async for page in streams.walk(store, log, archived, await streams.end(store, log)):
        own = (fields[1] for _, fields in page if player.encode() in fields[1])
        for entry in (invitations.decode_log_entry(one) for one in own):
            if player in (entry.made.maker, entry.state.taken and entry.state.taken.taker):
                ids.append(entry.invitation)
    ids += [one.id for one in (await invitations.read_open(store, player, "", 10_000))[0]]
    for one in dict.fromkeys(ids):
        state = await invitations.read(store, one)
        made, taken = state.made, state.taken
        outcome = {"taker": taken and taken.taker, "game": taken and taken.game}
        yield {"at": times.to_text(made.at), "maker": made.maker} | asdict(made.terms) | outcome


async def _tournaments(store: Store, player: str) -> AsyncIterator[object]:
    """The events by which the player has organised, joined or left one."""
    async for _, entry in tournaments.player_index(store).walk(player):
        yield public_event(entry.tournament, entry.version, entry.event)


async def _actions(store: Store, player: str) -> AsyncIterator[object]:
    async for number, action in record.mentioning(store, player):
        if player in (action.correction.players if action.correction else [action.target]):
            # Other reasons are written for operators, and may tell of other people.
            shown = asdict(record.view(number, action)) | ({} if action.type == "ban" else _UNTOLD)
            yield {name: shown[name] for name in ("at", "type", "target", "reason", "until")}
