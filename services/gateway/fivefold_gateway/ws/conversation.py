"""What one WebSocket's frames mean."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Protocol

import msgspec
from picows import WSCloseCode

from fivefold.api import bodies, frames
from fivefold.api.problems import Refusal, no_such
from fivefold.engine.queue import Answer
from fivefold.features.games import history
from fivefold.features.tournaments import use_cases as tournaments
from fivefold_gateway.accounts.sessions import Caller, Holder, unauthenticated
from fivefold_gateway.budget import Claim
from fivefold_gateway.failures import as_refusal
from fivefold_gateway.gateway import Gateway
from fivefold_gateway.live.topic import Message, Messages, deliver
from fivefold_gateway.play import game_named
from fivefold_gateway.reads import boards, results

MAX_IN_FLIGHT = 256
MAX_WATCHES = 256

_FRAME: msgspec.json.Decoder[frames.ClientFrame] = msgspec.json.Decoder(frames.ClientFrame)
_MOVES = frozenset(frames.MoveFrame.__args__)
_COMMAND_TYPES = [frame.__struct_config__.tag for frame in frames.CommandFrame.__args__]
_ME = "me"
_NAMED = ("game", "board", "tournament")
_SWITCHES = (_ME, "names", "results", "changes")
_encode = msgspec.json.Encoder().encode


class Peer(Protocol):
    writable: asyncio.Event

    def send(self, frame: bytes) -> None: ...
    def go_on(self) -> None: ...
    def close(self, code: WSCloseCode, reason: str) -> None: ...


class _Head(msgspec.Struct):
    """The fields that can still be read from an invalid frame."""

    id: Any = None
    type: Any = None


class Conversation:
    def __init__(self, gateway: Gateway, peer: Peer, address: str) -> None:
        self._gateway = gateway
        self._peer = peer
        self._player = ""
        self._token = ""
        self._holder: Holder | None = None
        self._release: Callable[[], object] | None = None
        self._needing_token: set[str] = set()
        self._in_flight = 0
        self._errand: asyncio.Task[None] | None = None
        self._watches: dict[str, asyncio.Task[None]] = {}
        self._claim = Claim(address, close=self._shed, has_token=lambda: bool(self._token))

    @property
    def busy(self) -> bool:
        """Whether later frames must wait, so that all run in order and few are in flight."""
        return self._errand is not None or self._in_flight >= MAX_IN_FLIGHT

    def begin(self) -> None:
        self._gateway.budget.admit(self._claim)

    def take(self, text: bytes) -> None:
        try:
            frame: Any = bodies.parse(text, _FRAME)
        except Refusal as refusal:
            self._refuse_unreadable(text, refusal)
            return
        if type(frame) not in _MOVES:
            self._errand = asyncio.create_task(self._run_errand(frame))
            return
        try:
            done = partial(self._answered, frame.id)
            self._gateway.play.move(
                self._signed_in(),
                frame.game,
                frame.command(),
                frame.key,
                done,
                network=self._claim.address,
            )
            self._in_flight += 1
        except Exception as error:
            self._refuse(frame.id, error)

    def end(self) -> None:
        self._gateway.budget.release(self._claim)
        self._sign_out()
        if self._errand:
            self._errand.cancel()
        for subject in list(self._watches):
            self._unwatch(subject)

    def _shed(self) -> None:
        self._peer.close(
            WSCloseCode.TRY_AGAIN_LATER, "Your address holds too much of this gateway."
        )

    def _answered(self, request: str, answer: Answer) -> None:
        self._in_flight -= 1
        if answer.code:
            self._refuse(request, Refusal(answer.code, answer.body.decode()))
        else:
            self._peer.send(b'{"id":%s,"ok":true,"game":%s}' % (_encode(request), answer.body))
        self._peer.go_on()

    async def _run_errand(self, frame: frames.ClientFrame) -> None:
        try:
            await self._do(frame)
        except Exception as error:
            self._refuse(frame.id, error)
        self._errand = None
        self._peer.go_on()

    async def _do(self, frame: frames.ClientFrame) -> None:
        if isinstance(frame, frames.StartFrame | frames.ChallengeFrame):
            done = partial(self._answered, frame.id)
            await self._gateway.play.start(
                self._signed_in(), frame.command(), frame.key, done, network=self._claim.address
            )
            self._in_flight += 1
            return
        if isinstance(frame, frames.AuthFrame):
            self._sign_out()
            holder = await self._gateway.sessions.identify(frame.token)
            self._token, self._holder = frame.token, holder
            if isinstance(holder, Caller) and self._gateway.access.admits(holder):
                self._player = holder.account.id
            ended = partial(self._peer.close, WSCloseCode.POLICY_VIOLATION, "Signed out.")
            self._release = self._gateway.sessions.guard(holder, ended, spectator=frame.spectator)
        elif isinstance(frame, frames.WatchFrame):
            await self._watch(frame)
        elif isinstance(frame, frames.UnwatchFrame):
            self._unwatch(await self._subject(frame))
        elif isinstance(frame, frames.PingFrame) and frame.ready:
            self._gateway.store_health.need_all_working()
        self._peer.send(_encode(frames.Reply(frame.id, ok=True)))

    def _signed_in(self) -> str:
        if not self._player:
            self._gateway.access.check_member(self._holder)
            raise Refusal("unauthenticated", "Send an auth frame with a valid token first.")
        return self._player

    def _sign_out(self) -> None:
        if self._release:
            self._release()
        self._player, self._token, self._holder, self._release = "", "", None, None
        for subject in list(self._needing_token):
            self._unwatch(subject)

    async def _subject(self, frame: frames.UnwatchFrame) -> str:
        self._gateway.access.check_member(self._holder)
        switched = [name for name in _SWITCHES if getattr(frame, name)]
        if sum(getattr(frame, name) is not None for name in _NAMED) + len(switched) != 1:
            named = ", ".join(f"`{name}`" for name in (*_NAMED, *_SWITCHES))
            raise Refusal("invalid_request", f"Name exactly one of {named}.")
        if frame.tournament is not None:
            return tournaments.id_in(frame.tournament)
        if frame.game is not None:
            return game_named(self._gateway.store, frame.game)
        if frame.board is not None:
            return await boards.board_named(self._gateway.store, frame.board)
        return switched[0]

    async def _watch(self, frame: frames.WatchFrame) -> None:
        hub, subject = self._gateway.hub, await self._subject(frame)
        if subject not in self._watches and len(self._watches) >= MAX_WATCHES:
            raise Refusal(
                "rate_limited", f"A socket may watch {MAX_WATCHES} things. Unwatch one.", 1
            )
        needs_token = self._gateway.access.is_for_members or subject == _ME
        if frame.game is not None:
            if not (first := await history.read_first(self._gateway.store, subject)):
                raise no_such("game")
            needs_token |= await self._gateway.access.check_game(first, self._token)
            messages = hub.game(subject, frame.after)
        elif frame.board is not None:
            messages = hub.board(subject, frame.limit)
        elif frame.tournament is not None:
            await self._gateway.tournaments.read(subject)
            messages = hub.tournament(subject, frame.after)
        elif frame.results:
            wanted = await results.wanted_by(
                self._gateway.store, frame.include, frame.rules, frame.since
            )
            positions = await results.positions_of(self._gateway.store, frame.cursor, wanted.since)
            messages = hub.results(positions, wanted)
        elif frame.changes:
            start = await self._gateway.changes.bookmark_of(frame.cursor)
            await self._gateway.changes.check(start)
            messages = hub.changes(self._gateway.changes, start)
        elif frame.names:
            messages = hub.names()
        else:
            messages = hub.me(self._signed_in())
        self._unwatch(subject)
        self._gateway.budget.watch(self._claim)
        if needs_token:
            self._needing_token.add(subject)
        self._watches[subject] = asyncio.create_task(self._push(subject, messages))

    def _unwatch(self, subject: str) -> None:
        self._needing_token.discard(subject)
        if task := self._watches.pop(subject, None):
            self._gateway.budget.unwatch(self._claim)
            task.cancel()

    async def _push(self, subject: str, messages: Messages) -> None:
        try:
            await deliver(messages, self._send_all)
        except Exception as error:
            # Carrying on would leave the client waiting for pushes that never come.
            self._peer.close(WSCloseCode.TRY_AGAIN_LATER, as_refusal(error).code)
        self._unwatch(subject)

    async def _send_all(self, some: list[Message]) -> None:
        for message in some:
            await self._peer.writable.wait()
            self._peer.send(message.frame)

    def _refuse_unreadable(self, text: bytes, refusal: Refusal) -> None:
        head = _Head()
        with suppress(Refusal):
            head = bodies.parse(text, msgspec.json.Decoder(_Head))
        if head.type in _COMMAND_TYPES and not self._player:
            refusal = unauthenticated()
        self._refuse(head.id if isinstance(head.id, str) else None, refusal)

    def _refuse(self, request: str | None, error: Exception) -> None:
        self._peer.send(_encode(frames.Reply(request, False, error=as_refusal(error).problem())))
