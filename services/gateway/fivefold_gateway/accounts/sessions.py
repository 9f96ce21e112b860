"""Checks tokens, and closes the sockets and streams of sessions that have ended."""

import asyncio
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from fivefold.api.problems import Banned, Refusal
from fivefold.engine.job import Job, Progress, Running
from fivefold.features.moderation import roster
from fivefold.features.players import accounts
from fivefold.features.players.account import Account
from fivefold.features.players.credentials import end_of, holder_of, secret_hash
from fivefold.store import identity
from fivefold.store.opening import Store
from fivefold_gateway.accounts.lookups import Lookups

_POLL_SECONDS = 10
_PLAYERS_PER_READ = 500


class Caller(NamedTuple):
    account: Account
    session: bytes
    ends_at: int | None = None


class OperatorCaller(NamedTuple):
    token: str


Holder = Caller | OperatorCaller


def unauthenticated() -> Refusal:
    return Refusal(
        "unauthenticated", "Send a valid token. POST /v1/guests or /v1/sessions gives you one."
    )


class Sessions:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lookups = Lookups(store)
        self._open: dict[str, dict[Callable[[], None], Caller]] = {}
        self._operators: dict[Callable[[], None], OperatorCaller] = {}
        self._spectators: set[Callable[[], None]] = set()
        self._doubted: set[str] = set()
        self._checking = Running(Job("sessions", self._check))
        self._all_checked_at = time.monotonic()

    async def authenticate(self, token: str) -> Caller:
        token = token.strip()
        account = await self._lookups.account(holder_of(token))
        session = secret_hash(token)
        if account is None:
            # A 401 from an emptied store would make a client throw a good token away.
            await identity.check(self._store)
        elif account.banned and session in account.suspended:
            raise Banned("unauthenticated", account.ban)
        if account is None or not account.admits(session):
            raise unauthenticated()
        caller = Caller(account, session, end_of(token))
        if self._has_expired(caller):
            raise Refusal("unauthenticated", "This session has expired. Sign in again.")
        return caller

    async def identify(self, token: str) -> Holder:
        """Takes an operator's token as well as a player's."""
        if not roster.is_token(token):
            return await self.authenticate(token)
        if not await roster.by_token(self._store, token):
            raise unauthenticated()
        return OperatorCaller(token)

    def guard(
        self, holder: Holder, close: Callable[[], None], *, spectator: bool = False
    ) -> Callable[[], object]:
        """Calls `close` when the session ends. Returns a function that cancels this."""
        if isinstance(holder, OperatorCaller):
            self._operators[close] = holder
            return lambda: self._operators.pop(close, None)
        player, timer = holder.account.id, None
        self._open.setdefault(player, {})[close] = holder
        if spectator:
            self._spectators.add(close)
        # The session may have ended since it was checked.
        self.recheck([player])
        if holder.ends_at:
            left = (holder.ends_at - self._store.clock.now()) / 1000
            timer = asyncio.get_running_loop().call_later(left, close)

        def release() -> None:
            if timer:
                timer.cancel()
            self._spectators.discard(close)
            closers = self._open.get(player, {})
            closers.pop(close, None)
            if not closers:
                self._open.pop(player, None)

        return release

    def is_connected(self, player: str) -> bool:
        return bool(self._open.get(player, {}).keys() - self._spectators)

    def recheck(self, players: Iterable[str] | None = None) -> None:
        self._doubted.update(self._open if players is None else self._open.keys() & players)
        self._checking.wake()

    def enforce(self, account: Account) -> None:
        for close, caller in list(self._open.get(account.id, {}).items()):
            if not account.admits(caller.session) or self._has_expired(caller):
                close()

    def _has_expired(self, caller: Caller) -> bool:
        return caller.ends_at is not None and caller.ends_at <= self._store.clock.now()

    async def run(self) -> None:
        await self._checking.run()

    async def _check_operators(self) -> None:
        for holder in set(self._operators.values()):
            if not await roster.by_token(self._store, holder.token):
                for close in [close for close, one in self._operators.items() if one == holder]:
                    close()

    async def _check(self) -> Progress:
        # The signal of a change may have been lost.
        if time.monotonic() - self._all_checked_at >= _POLL_SECONDS:
            self._all_checked_at = time.monotonic()
            self._doubted.update(self._open)
            await self._check_operators()
        players = [self._doubted.pop() for _ in range(min(len(self._doubted), _PLAYERS_PER_READ))]
        found = await accounts.get_many(self._store, players)
        for account in found.values():
            self.enforce(account)
        if removed := set(players) - found.keys():
            await identity.check(self._store)
            for close in [close for one in removed for close in self._open.get(one, ())]:
                close()
        if self._doubted:
            return Progress(len(players), more=True)
        return Progress(again_in=self._all_checked_at + _POLL_SECONDS - time.monotonic())
