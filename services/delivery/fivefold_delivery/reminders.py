"""Finds the players who have asked for reminders, and whom games have waited for."""

from collections.abc import AsyncIterator

from msgspec.structs import replace

from fivefold import ids
from fivefold.engine.job import SWEEP_SECONDS, Job, Progress
from fivefold.features.deliveries import outbox, pause
from fivefold.features.deliveries.messages import Mail, mail_message
from fivefold.features.games import history, lists
from fivefold.features.games.state import Game, fold
from fivefold.features.players import accounts
from fivefold.features.players.account import Account
from fivefold.features.players.keys import REMINDERS
from fivefold.mail.letters import Waiting
from fivefold.store.opening import Store

REMINDER = "reminder"
_BETWEEN_MAILS_MS = 6 * 3600 * 1000
_LONGEST_BETWEEN_LOOKS_MS = 600_000
_GAMES_PER_STEP = _PLAYERS_PER_STEP = 100


def wants_reminders(account: Account) -> bool:
    return bool(account.reminders) and account.email_confirmed and not account.hidden


async def waiting_for(store: Store, player: str, after_ms: int) -> list[Waiting]:
    """Returns the games that have waited that long for the player, the longest first."""
    waiting = [one async for game in _open_games(store, player) if (one := _waiting(game, player))]
    due = (one for one in waiting if one.since + after_ms <= store.clock.now())
    return sorted(due, key=lambda one: one.since)


async def _open_games(store: Store, player: str) -> AsyncIterator[Game]:
    before = ""
    while rows := await lists.read_rows(store, player, "active", before, _GAMES_PER_STEP):
        for game, entries in (await history.read_entries(store, map(lists.game_of, rows))).items():
            if not isinstance(entries, Exception):
                yield fold(game, history.decode_events(game, entries))
        before = rows[-1]


def _waiting(game: Game, player: str) -> Waiting | None:
    others = tuple(other for other in game.players if other != player)
    if all(map(ids.is_bot, others)):
        return None
    if game.status == "playing" and game.players[game.turn] == player:
        return Waiting(game.id, "turn", game.turn_began, others)
    if game.status == "challenged" and not game.seats[game.players.index(player)].accepted:
        return Waiting(game.id, "challenge", game.history[0].at, game.players[:1])
    return None


def reminding(store: Store, after_ms: int) -> Job:
    async def step() -> Progress:
        if await pause.is_on(store):
            return Progress()
        span = ("-inf", store.clock.now(), "BYSCORE", "LIMIT", 0, _PLAYERS_PER_STEP)
        due = await store.connection.one(REMINDERS, "ZRANGE", REMINDERS, *span)
        for player in due:
            await _look(store, player.decode(), after_ms)
        return Progress(len(due), more=len(due) == _PLAYERS_PER_STEP)

    return Job("reminders", step, lease=outbox.MAIL, sweep=min(SWEEP_SECONDS, after_ms / 1000))


async def _look(store: Store, player: str, after_ms: int) -> None:
    now, account = store.clock.now(), await accounts.get(store, player)
    if not account or not account.reminders:
        await store.connection.one(REMINDERS, "ZREM", REMINDERS, player)
        # The player may have asked again meanwhile.
        if not (account := await accounts.get(store, player)) or not account.reminders:
            return
    last = account.reminded_at
    next_look = max(now + min(after_ms, _LONGEST_BETWEEN_LOOKS_MS), last + _BETWEEN_MAILS_MS)
    await store.connection.one(REMINDERS, "ZADD", REMINDERS, next_look, player)
    if not wants_reminders(account) or now < last + _BETWEEN_MAILS_MS:
        return
    # A turn or a challenge is the cause of one mail at most.
    if any(one.since + after_ms > last for one in await waiting_for(store, player, after_ms)):
        now = store.clock.now()

        def reminded(old: Account) -> Account:
            return (
                replace(old, reminded_at=now) if old.reminders and old.reminded_at == last else old
            )

        if (await accounts.change(store, player, reminded)).reminded_at == now:
            await outbox.push(
                store, outbox.MAIL, [mail_message(REMINDER, Mail(player, reminded_at=now), now)]
            )
