"""What goes on beside the crowd's plain games. Each sideline checks its own promises."""

import random
import secrets
import threading
import time
from collections import Counter
from contextlib import suppress
from itertools import chain, cycle, pairwise

from fivefold import times
from fivefold.rules import RULES
from tests.faults.caller import LOST, PATIENCE
from tests.support.players import PASSWORD, Visitor
from tests.support.processes import fivefold_json
from tests.support.receiver import Receiver
from tests.support.waiting import until


class Sideline:
    """It takes steps while it is entered. Afterwards `findings` gives the broken promises."""

    PLAYERS, PAUSE, TIMEOUT = 2, 0.2, 30

    def __init__(self, stage, seed, slower=1):
        self.stage, self.count, self._pause = stage, 0, self.PAUSE * slower
        self.chance = random.Random(f"{seed}/{type(self).__name__}")
        self._doors = [Visitor(url) for url in stage.urls]
        self._closing, self._alarms = threading.Event(), []

    def ask(self, player, method, path, body=None):
        """Under one key, until there is a real answer. A refusal has a `code`."""
        headers = {"Idempotency-Key": secrets.token_hex(8)}
        headers |= {"Authorization": f"Bearer {self.tokens[player]}"} if player else {}
        give_up = time.monotonic() + PATIENCE
        doors = cycle(self.chance.sample(self._doors, len(self._doors)))
        while time.monotonic() < give_up:
            try:
                reply = next(doors).request(
                    method, path, json=body, headers=headers, timeout=self.TIMEOUT
                )
                if reply.status_code <= 500:
                    return reply.json() if reply.content else {}
            except LOST:
                pass
            time.sleep(0.1)
        raise AssertionError(f"no answer in {PATIENCE} seconds to {method} {path}")

    def read(self, path):
        return self.ask(None, "GET", path)

    def read_all(self, path):
        page = {"next": ""}
        while page["next"] is not None:
            page = self.read(f"{path}?limit=100&cursor={page['next']}")
            yield from page["items"]

    def move(self, player, verb, game, **body):
        return self.ask(player, "POST", f"/v1/games/{game}/{verb}", body)

    @property
    def has_failed(self):
        return bool(self._alarms)

    def findings(self):
        found = self._alarms or list(self.check())
        for door in self._doors:
            door.close()
        return [f"{type(self).__name__.lower()}: {one}" for one in found]

    def register(self):
        name = secrets.token_hex(4)
        account = {"name": f"Player {name}", "email": f"{name}@example.com", "password": PASSWORD}
        self.ask(None, "POST", "/v1/players", account)
        login = {"login": account["name"], "password": PASSWORD}
        return self.ask(None, "POST", "/v1/sessions", login)

    def new_session(self):
        return self.ask(None, "POST", "/v1/guests")

    def __enter__(self):
        sessions = [self.new_session() for _ in range(self.PLAYERS)]
        self.tokens = {one["player"]["id"]: one["token"] for one in sessions}
        self.players = list(self.tokens)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._thread.join()

    def _run(self):
        try:
            while not self._closing.wait(self._pause):
                self.step()
        except Exception as error:
            self._alarms.append(f"{type(error).__name__}: {error}")


class Searches(Sideline):
    """Each search gives one game at most, and one that was left in time gives none."""

    PLAYERS, PAUSE = 4, 0.1

    def __init__(self, *given):
        super().__init__(*given)
        self._allowed, self._searching = Counter(), set()

    def step(self):
        player, pool = self.chance.choice(self.players), None
        if player in self._searching:
            method = "DELETE" if self.chance.random() < 0.2 else "GET"
        else:
            method, pool = "PUT", {"rules": "general", "turn_seconds": 86_400}
            self._searching.add(player)
            self._allowed[player] += 1
        search = self.ask(player, method, "/v1/me/search", pool)
        if search["game"]:
            ended = self._give_up_late(player, search["game"])
            assert ended.get("status") == "finished", f"{search} was not in play: {ended}"
            self.count += 1
            for seat in ended["seats"]:
                if self.ask(seat["player"], "GET", "/v1/me/search")["status"] == "idle":
                    self._searching.discard(seat["player"])
        elif search["status"] == "idle":
            self._searching.remove(player)
            self._allowed[player] -= 1

    def _give_up_late(self, player, game):
        """Giving up in the first half of the card would be walking out, which soon costs a wait."""
        turn = self.read(f"/v1/games/{game}")["turn"]
        for _ in range(2 * (len(RULES["general"].boxes) // 2 + 1) if turn else 0):
            box = next(iter(self.move(turn["player"], "roll", game)["turn"]["options"]))
            turn = self.move(turn["player"], "score", game, box=box, cross_off=True)["turn"]
        return self.move(player, "forfeit", game)

    def check(self):
        for player in self.players:
            games = list(self.read_all(f"/v1/players/{player}/games"))
            if len(games) > self._allowed[player]:
                yield f"{player} has {len(games)} games from {self._allowed[player]} searches"


class Clocks(Sideline):
    """One duel is played promptly and must not be lost on time. Another is left to run out."""

    PLAYERS, PAUSE = 4, 0.1
    AMPLE, SHORT = 15, 1
    # A gateway that is starting keeps callers waiting, and that is no outage while another serves.
    TIMEOUT = 3

    def __init__(self, *given):
        super().__init__(*given)
        self._played, self._left = None, []

    def step(self):
        if not self._left or self.read(f"/v1/games/{self._left[-1]}")["status"] == "finished":
            self._left.append(self._duel(*self.players[2:], self.SHORT)["id"])
            self.count += 1
        game = self._played
        if not game or not game["turn"]:
            game = self._duel(*self.players[:2], self.AMPLE)
        player = game["turn"]["player"]
        rolled = self.move(player, "roll", game["id"])
        assert "turn" in rolled, f"a prompt roll in {game['id']} was refused: {rolled}"
        box = next(iter(rolled["turn"]["options"]))
        self._played = self.move(player, "score", game["id"], box=box, cross_off=True)
        assert "turn" in self._played, f"a prompt score was refused: {self._played}"

    def _duel(self, host, rival, seconds):
        terms = {"rules": "general", "turn_seconds": seconds, "auto_claim": True}
        sent = self.ask(host, "POST", "/v1/challenges", {"opponents": [rival], **terms})
        return self.move(rival, "accept", sent["id"])

    def check(self):
        for game in self._left:
            until(lambda game=game: self.read(f"/v1/games/{game}")["status"] == "finished", 60)
            *_, start, claim, _ = events = self.read(f"/v1/games/{game}/events")["items"]
            waited = times.from_text(claim["at"]) - times.from_text(start["at"])
            if len(events) != 5 or claim["type"] != "TurnTimedOut" or waited <= self.SHORT * 1000:
                yield f"{game} should have been claimed once, after its time: {events}"


class Voids(Sideline):
    """Each void and unvoid shows. The audit checks the boards and the ratings after them."""

    PAUSE = 1

    def new_session(self):
        """A guest's games are not rated."""
        return self.register()

    def __enter__(self):
        self._token = fivefold_json(
            "operator", "add", "Voids", "--role", "admin", *self.stage.store
        )
        self._voided = {}
        return super().__enter__()

    def step(self):
        host, rival = self.players
        sent = self.ask(host, "POST", "/v1/challenges", {"rules": "yahtzee", "opponents": [rival]})
        game = self.move(rival, "accept", sent["id"])["id"]
        self.move(host, "roll", game)
        self.move(self.chance.choice(self.players), "forfeit", game)
        self.tokens["operator"], self._voided[game] = self._token["token"], False
        game = self.chance.choice(list(self._voided))
        verb = "unvoid" if self._voided[game] else "void"
        self.ask("operator", "POST", f"/v1/admin/games/{game}/{verb}", {"reason": "A test"})
        self._voided[game] = verb == "void"
        self.count += 1

    def check(self):
        for game, voided in self._voided.items():
            if self.read(f"/v1/games/{game}").get("voided", False) != voided:
                yield f"{game} should{'' if voided else ' not'} be voided"


class Webhooks(Sideline):
    """A receiver that fails, hangs and comes back gets every event, and repeats share their id."""

    PLAYERS, PAUSE = 0, 2

    def __enter__(self):
        self._start = self.read("/v1/results?cursor=latest")["next"]
        self._receiver = Receiver(self.stage.store).__enter__()
        self._moods = cycle(["fails", "hangs", "works", "works"])
        return super().__enter__()

    def step(self):
        self._take(next(self._moods))

    def _take(self, mood):
        self._receiver.status = 500 if mood == "fails" else 204
        (self._receiver.awake.clear if mood == "hangs" else self._receiver.awake.set)()

    def check(self):
        receiver, due, page = self._receiver, set(), {"next": self._start}
        self._take("works")
        while (page := self.read(f"/v1/results?include=events&cursor={page['next']}"))["items"]:
            due.update(*(_told_of(result["events"]) for result in page["items"]))

        def key_of(event):
            return event["type"], event["data"].get("game"), event["data"].get("version")

        def missing():
            if lacking := due - set(map(key_of, receiver.events())):
                fivefold_json("webhook", "retry", receiver.id, *self.stage.store)
            return lacking

        with suppress(AssertionError):
            until(lambda: not missing(), 120)
        if lacking := missing():
            yield f"{len(lacking)} events never came, such as {min(lacking)}"
        ids = Counter(key_of(tries[0]) for tries in list(receiver.tries.values()))
        yield from (f"{event} came under several ids" for event in due if ids[event] > 1)
        self.count = len(due)
        receiver.__exit__()


class Tournaments(Sideline):
    """One Swiss after another. Each is played to its end, with one game for each pairing."""

    PLAYERS, PAUSE = 5, 0.05

    def __enter__(self):
        self._host, self._made = self.register()["token"], []
        return super().__enter__()

    def step(self):
        now = self._made and self.read(self._made[-1])
        if now and now["status"] == "playing":
            self._play_one(now)
        elif self.wants_another():
            self._organise()

    def wants_another(self):
        return True

    def _organise(self):
        self.tokens["host"] = self._host
        terms = {"name": "Cup", "rules": "general", "format": "swiss", "turn_seconds": 3600}
        path = f"/v1/tournaments/{self.ask('host', 'POST', '/v1/tournaments', terms)['id']}"
        for player in self.players:
            self.ask(player, "POST", f"{path}/join")
        assert self.ask("host", "POST", f"{path}/start")["status"] == "playing"
        self._made.append(path)

    def _play_one(self, tournament):
        """Most games are given up after one throw, which keeps it short."""
        latest = chain(*tournament["rounds"][-1:])
        if not (waiting := [one["game"] for one in latest if not one["decided"]]):
            return
        game, is_whole = (
            self.read(f"/v1/games/{self.chance.choice(waiting)}"),
            self.chance.random() < 0.05,
        )
        while game.get("turn"):
            player = game["turn"]["player"]
            box = next(iter(self.move(player, "roll", game["id"])["turn"]["options"]))
            game = self.move(player, "score", game["id"], box=box, cross_off=True)
            if not is_whole:
                game = self.move(self.chance.choice(game["seats"])["player"], "forfeit", game["id"])
            self.count += not game["turn"]

    def check(self):
        paired = Counter()
        for path in self._made:
            give_up = time.monotonic() + PATIENCE
            while (now := self.read(path))["status"] == "playing" and time.monotonic() < give_up:
                self._play_one(now)
            if now["ending"] != "complete":
                yield f"{path} is {now['status']} after {len(now['rounds'])} rounds"
            pairings = [one for one in chain(*now["rounds"]) if one["game"]]
            paired.update((who, one["game"]) for one in pairings for who in one["players"])
        # The lists follow the games a moment behind.
        with suppress(AssertionError):
            until(lambda: self._played() >= paired, PATIENCE)
        if (played := self._played()) != paired:
            yield f"games and pairings differ in {(played - paired) + (paired - played)}"

    def _played(self):
        return Counter(
            (player, game["id"])
            for player in self.players
            for game in self.read_all(f"/v1/players/{player}/games")
        )


def _told_of(events):
    for event, following in pairwise([*events, None]):
        kind, place = event["type"], (event["game"], event["version"])
        if kind in ("ChallengeSent", "PlayersPaired", "GameStarted", "GameFinished"):
            yield kind, *place
        goes_on = following and following["type"] != "GameFinished"
        if kind in ("GameStarted", "BoxScored") and goes_on and len(events[0]["players"]) > 1:
            yield "TurnBegan", *place


SIDELINES = (Webhooks, Searches, Clocks, Voids, Tournaments)
