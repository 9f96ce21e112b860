"""One player's commands, sent over HTTP or a WebSocket and repeated until the outcome is known."""

import time

import httpx
from websockets.exceptions import WebSocketException

from tests.support.players import Visitor

PATIENCE = 120
LOST = (httpx.TransportError, WebSocketException, OSError)

_PASSING = ("unavailable", "outcome_unknown", "connection_lost")


class Caller:
    def __init__(self, urls, session, over_socket, ledger, chance, halted):
        self.id, self._token = session["player"]["id"], session["token"]
        self._doors = [Visitor(url) for url in urls]
        self._door = chance.choice(self._doors)
        self._ask = self._ask_socket if over_socket else self._ask_http
        self._socket = None
        self._ledger, self._chance, self._halted = ledger, chance, halted

    def send(self, command, may_give_up=True):
        """The game, or a refusal's code."""
        give_up, unknown = time.monotonic() + PATIENCE, False
        while True:
            try:
                outcome = self._ask(command)
            except LOST:
                outcome = "connection_lost"
            if outcome not in _PASSING:
                return outcome
            self._ledger.setbacks[outcome] += 1
            unknown |= outcome != "unavailable"
            self._hang_up()
            self._door = self._chance.choice(self._doors)
            assert time.monotonic() < give_up, f"no answer in {PATIENCE} seconds to {command}"
            assert not self._halted.wait(0.15), "halted"
            # Taking "not taken" at its word is the only way to find out whether it was true.
            if may_give_up and not unknown and self._chance.random() < 0.3:
                return outcome

    def close(self):
        self._hang_up()
        for door in self._doors:
            door.close()

    def _ask_http(self, command):
        paths = {"start": "/v1/games", "challenge": "/v1/challenges"}
        reply = self._door.post(
            paths.get(command.verb) or f"/v1/games/{command.game}/{command.verb}",
            json=command.fields,
            headers={"Authorization": f"Bearer {self._token}", "Idempotency-Key": command.key},
        )
        if reply.status_code == 502:
            return "connection_lost"
        return reply.json() if reply.is_success else reply.json()["code"]

    def _ask_socket(self, command):
        if self._socket is None:
            self._socket = self._door.socket(close_timeout=1)
            if not (reply := self._socket.ask("auth", token=self._token))["ok"]:
                return reply["error"]["code"]
        named = {"game": command.game} if command.game else {}
        reply = self._socket.ask(command.verb, key=command.key, **named, **command.fields)
        return reply["game"] if reply["ok"] else reply["error"]["code"]

    def _hang_up(self):
        if self._socket:
            self._socket.connection.close()
            self._socket = None
