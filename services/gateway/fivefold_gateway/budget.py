"""How many connections and watches a gateway holds, and who loses one when there are too many.

It is told when a connection or a watch begins or ends, so a move never comes here.
"""

import resource
import time
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import structlog
from prometheus_client import Gauge

from fivefold.api.problems import Refusal
from fivefold.runtime import metrics
from fivefold_gateway.tally import Tally

PROXIES = "the trusted proxies"
"""The address of a proxy's connection, while it carries no client's stream or socket."""

_MOST_CONNECTIONS = 50_000
_OWN_FILES = 256
"""For the store, the archive, mail, and connections that are being closed."""
_FEW_WATCHES = 16
"""Nobody loses so few to a newcomer, or a full gateway's clients would push each other out."""
_RETRY_SECONDS = 5
_QUIET_SECONDS = 60

_CONNECTIONS, _WATCHES = _RESOURCES = ("connections", "watches")
_MOST = Gauge(
    "fivefold_gateway_budget",
    "The connections and watches that a gateway may hold.",
    ["resource"],
    registry=metrics.REGISTRY,
)
_USED = Gauge(
    "fivefold_gateway_budget_used",
    "The connections and watches that it holds.",
    ["resource"],
    registry=metrics.REGISTRY,
)
_SHED = metrics.counter(
    "fivefold_gateway_shed",
    "Connections and watches closed or refused for the budget.",
    "resource",
    _RESOURCES,
)

log = structlog.get_logger()


def connections_allowed() -> int:
    """The budget that fits this process's limit of open files."""
    files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if files == resource.RLIM_INFINITY:
        return _MOST_CONNECTIONS
    return min(max(files - _OWN_FILES, files // 2), _MOST_CONNECTIONS)


@dataclass(eq=False, slots=True)
class Claim:
    """What the budget knows of one connection."""

    address: str
    close: Callable[[], None]
    has_token: Callable[[], bool]
    is_open: bool = False


@dataclass(slots=True)
class _Holdings:
    """One address's connections, the oldest first."""

    visitors: OrderedDict[Claim, None] = field(default_factory=OrderedDict)
    players: OrderedDict[Claim, None] = field(default_factory=OrderedDict)
    watches: Tally[Claim] = field(default_factory=Tally)

    def __len__(self) -> int:
        return len(self.visitors) + len(self.players)

    def first_to_go(self) -> Claim:
        """Picks the connection to close: the oldest visitor or player, whichever are more.

        Connections are checked for a token only here, where it matters.
        """
        while len(self.visitors) > len(self.players):
            oldest = next(iter(self.visitors))
            if not oldest.has_token():
                return oldest
            self.players[oldest] = self.visitors.pop(oldest)
        return next(iter(self.players))


class Budget:
    def __init__(self, connections: int, watches: int) -> None:
        self.most = {_CONNECTIONS: connections, _WATCHES: watches}
        self._holdings: defaultdict[str, _Holdings] = defaultdict(_Holdings)
        self._open = 0
        self._connections: Tally[str] = Tally()
        """By client's address, so without `PROXIES`."""
        self._watches: Tally[str] = Tally()
        self._shed_at = dict.fromkeys(_RESOURCES, float("-inf"))
        for name, most in self.most.items():
            _MOST.labels(name).set(most)
        _USED.labels(_CONNECTIONS).set_function(lambda: self._open)
        _USED.labels(_WATCHES).set_function(lambda: self._watches.total)

    def admit(self, claim: Claim) -> None:
        """Admits a connection. If there is no room, it closes one of the address with the most."""
        if self._open >= self.most[_CONNECTIONS]:
            address = self._most_connected()
            self._note(_CONNECTIONS, address, holds=len(self._holdings[address]))
            self._shed(self._holdings[address].first_to_go())
        claim.is_open = True
        self._holdings[claim.address].visitors[claim] = None
        self._count(claim, 1)

    def release(self, claim: Claim) -> None:
        """Gives back a connection and its watches. It is safe to repeat."""
        if not claim.is_open:
            return
        held = self._holdings[claim.address]
        self._count_watches(claim, -held.watches[claim])
        self._count(claim, -1)
        held.visitors.pop(claim, None)
        held.players.pop(claim, None)
        if not held:
            del self._holdings[claim.address]
        claim.is_open = False

    def watch(self, claim: Claim) -> None:
        """Counts a watch. Raises `Refusal` if there is no room and nobody holds more to give up."""
        most, own = self.most[_WATCHES], self._watches[claim.address]
        if claim.is_open and (self._watches.total >= most or 2 * own >= most):
            self._make_room_to_watch(claim)
        self._count_watches(claim, 1)

    def unwatch(self, claim: Claim) -> None:
        self._count_watches(claim, -1)

    @contextmanager
    def streaming(self, claim: Claim, address: str) -> Iterator[None]:
        """Counts an event stream as a watch, and a proxy's connection as its client's meanwhile."""
        own = claim.address
        self._move(claim, address)
        try:
            self.watch(claim)
            try:
                yield
            finally:
                self.unwatch(claim)
        finally:
            self._move(claim, own)

    def _most_connected(self) -> str:
        """Returns the address with the most connections.

        The proxies may always keep a quarter of the budget, since they carry everybody's moves.
        """
        if not self._connections.total:
            return PROXIES
        address, proxied = self._connections.largest(), self._open - self._connections.total
        if proxied > max(self._connections[address], self.most[_CONNECTIONS] // 4):
            return PROXIES
        return address

    def _make_room_to_watch(self, newcomer: Claim) -> None:
        address = self._watches.largest()
        theirs, own = self._watches[address], self._watches[newcomer.address]
        if own == theirs:
            address = newcomer.address
        self._note(_WATCHES, address, holds=theirs)
        watches = self._holdings[address].watches
        greediest = watches.largest()
        if address == newcomer.address:
            theirs, own = watches[greediest], watches[newcomer]
        if theirs <= max(own + 1, _FEW_WATCHES):
            detail = "This gateway has no room for another watch from your address. End one."
            raise Refusal("rate_limited", detail, _RETRY_SECONDS)
        self._shed(greediest)

    def _move(self, claim: Claim, address: str) -> None:
        if claim.is_open and claim.address != address:
            self.release(claim)
            claim.address = address
            self.admit(claim)

    def _count(self, claim: Claim, amount: int) -> None:
        self._open += amount
        if claim.address != PROXIES:
            self._connections.add(claim.address, amount)

    def _count_watches(self, claim: Claim, amount: int) -> None:
        if claim.is_open and amount:
            self._holdings[claim.address].watches.add(claim, amount)
            self._watches.add(claim.address, amount)

    def _shed(self, claim: Claim) -> None:
        self.release(claim)
        claim.close()

    def _note(self, name: str, address: str, holds: int) -> None:
        """Counts a closed connection or watch, and logs it if it is the first in a minute."""
        _SHED.labels(name).inc()
        now = time.monotonic()
        if now - self._shed_at[name] > _QUIET_SECONDS:
            event = "over budget; shedding from the address that holds most"
            log.warning(event, resource=name, budget=self.most[name], address=address, holds=holds)
        self._shed_at[name] = now
