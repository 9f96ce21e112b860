"""Players who use the HTTP API as any client would."""

import json
import secrets
from contextlib import contextmanager

import httpx
from websockets.sync.client import connect

PASSWORD = "five of a kind"


def ok(response):
    assert response.is_success, f"{response.status_code} {response.text}"
    return response.json() if response.content else None


def refused(response):
    """A refusal's status and code."""
    assert response.headers["content-type"] == "application/problem+json", response.text
    problem = response.json()
    assert problem["status"] == response.status_code
    assert problem["detail"]
    return response.status_code, problem["code"]


class Visitor(httpx.Client):
    """Signed in as nobody."""

    def __init__(self, url):
        super().__init__(base_url=url, timeout=30, verify=False, trust_env=False)
        self.url = url

    def read(self, path, **query):
        return ok(self.get(path, params=query))

    def events(self, game):
        return self.read(f"/v1/games/{game}/events")["items"]

    def rank(self, player, rules, period="all-time"):
        """The player's row on a board, or None."""
        rows = self.read(f"/v1/rankings/{rules}/{period}", around=player)["items"]
        return next((row for row in rows if row["player"]["id"] == player), None)

    @contextmanager
    def watch(self, path, **headers):
        """Server-sent events, as an iterator of (id, data)."""
        with self.stream("GET", path, headers=headers) as response:
            assert response.status_code == 200, response.read()
            assert response.headers["content-type"].startswith("text/event-stream")
            yield events_of(response)

    def socket(self, **options):
        return Socket(connect(f"ws{self.url[4:]}/v1/ws", proxy=None, legacy=True, **options))


class Player(Visitor):
    """A new guest, or whoever a session belongs to."""

    def __init__(self, url, session=None):
        super().__init__(url)
        self.adopt(session or ok(self.post("/v1/guests")))

    def adopt(self, session):
        self.session, self.token, self.id = session, session["token"], session["player"]["id"]
        self.headers["Authorization"] = f"Bearer {self.token}"

    def register(self, name=None):
        self.name = name or f"Player {secrets.token_hex(4)}"
        self.email = f"{secrets.token_hex(6)}@example.com"
        body = {"name": self.name, "email": self.email, "password": PASSWORD}
        self.adopt(ok(self.post("/v1/players", json=body)))
        return self

    def send_command(self, path, key=None, **body):
        return self.post(path, json=body, headers={"Idempotency-Key": key} if key else {})

    def try_to(self, verb, game, key=None, **body):
        return self.send_command(f"/v1/games/{game['id']}/{verb}", key, **body)

    def do(self, verb, game, key=None, **body):
        return ok(self.try_to(verb, game, key, **body))

    def start(self, rules="general", **body):
        return ok(self.send_command("/v1/games", rules=rules, **body))

    def try_to_challenge(self, *opponents, rules="general", **body):
        named = [opponent.id for opponent in opponents]
        return self.send_command("/v1/challenges", rules=rules, opponents=named, **body)

    def challenge(self, *opponents, **body):
        return ok(self.try_to_challenge(*opponents, **body))

    def play_turn(self, game):
        if not game["turn"]["throws"]:
            game = self.do("roll", game, entropy=secrets.token_hex(8))
        options = game["turn"]["options"]
        return self.do("score", game, box=max(options, key=options.get), cross_off=True)


def play_out(game, *players):
    """Accepts and plays to the end."""
    seated = {player.id: player for player in players}
    for seat in game["seats"]:
        if not seat["accepted"]:
            game = seated[seat["player"]].do("accept", game)
    while game["status"] == "playing":
        game = seated[game["turn"]["player"]].play_turn(game)
    return game


class Socket:
    def __init__(self, connection):
        self.connection = connection
        self.pushes = []

    def send(self, **frame):
        self.connection.send(json.dumps(frame))

    def receive(self):
        return json.loads(self.connection.recv(timeout=30))

    def ask(self, type, **fields):
        """The reply. Pushes that come before it are kept for `push`."""
        self.send(id="asked", type=type, **fields)
        while "ok" not in (frame := self.receive()):
            self.pushes.append(frame)
        assert frame["id"] == "asked"
        return frame

    def push(self):
        return self.pushes.pop(0) if self.pushes else self.receive()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.connection.close()


def events_of(response):
    fields = {}
    for line in response.iter_lines():
        if line:
            name, _, value = line.partition(": ")
            fields[name] = value
        elif "data" in fields:
            yield fields.pop("id", None), json.loads(fields.pop("data"))
