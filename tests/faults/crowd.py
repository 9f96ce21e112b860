"""Players who play solo games and duels without a break, and subscribers who watch them."""

import random
import threading
import time
from contextlib import ExitStack, closing, suppress

from fivefold.rules import RULES
from tests.faults.caller import LOST, PATIENCE, Caller
from tests.faults.ledger import Command, Ledger
from tests.support.players import Visitor, events_of, ok
from tests.support.waiting import until

_THINKING_SECONDS = 0.02
_LOOK_BACK_SECONDS = 0.1
_PAUSE_SECONDS = 0.8


class Crowd:
    """Plays while it is entered. On leaving, every game is played to its end.

    With `pauses`, some tables now and then leave their games for long enough to fall asleep.
    """

    def __init__(self, urls, seed=0, tables=6, slower=1, pauses=False):
        self.ledger, self._slower, self._pauses = Ledger(), slower, pauses
        self.sessions = []
        self._urls, self._seed, self._tables = urls, seed, tables
        self._closing, self._halted = threading.Event(), threading.Event()
        self._players = []

    def plays_on(self, moves=5):
        """Waits until every table has had more moves acknowledged, or an alarm was raised."""
        goals = [table.moves + moves for table in self._players]
        until(
            lambda: (
                self.ledger.alarms
                or all(one.moves >= goal for one, goal in zip(self._players, goals, strict=True))
            ),
            PATIENCE + 30,
            "every table to play on",
        )

    def __enter__(self):
        with Visitor(self._urls[0]) as visitor:
            self.sessions = [ok(visitor.post("/v1/guests")) for _ in range(2 * self._tables)]
            start = visitor.read("/v1/results", cursor="latest")["next"]
        for number in range(self._tables):
            chance = random.Random(f"{self._seed}/{number}")
            pair = [
                Caller(self._urls, session, number % 2, self.ledger, chance, self._halted)
                for session in self.sessions[2 * number : 2 * number + 2]
            ]
            table = _Table(pair, chance, self.ledger, self._closing, self._watch, self._slower)
            table.pauses = self._pauses and number % 4 < 2
            self._players.append(table)
        self._threads = [self._begin(table.play) for table in self._players]
        self._threads.append(self._begin(self._look_back))
        self._begin(self._follow, "/v1/results/stream", start, self.ledger.results)
        return self

    def __exit__(self, error, *_):
        self._closing.set()
        if error:
            self._halted.set()
        for thread in self._threads:
            thread.join()
        try:
            until(self._subscribers_caught_up, 45, "the subscribers to catch up")
        except AssertionError as late:
            self.ledger.alarms.append(str(late))
        self._halted.set()

    def _subscribers_caught_up(self):
        ledger = self.ledger
        last = [commands[-1].reply for commands in ledger.acknowledged.values()]
        fed = {event["game"] for event in list(ledger.results)}
        return self._halted.is_set() or all(
            len(ledger.watched[game["id"]]) >= game["version"]
            and (game["status"] != "finished" or game["id"] in fed)
            for game in last
        )

    def _look_back(self):
        """Reads ended games, and repeats the commands that began them."""
        chance, ledger = random.Random(self._seed), self.ledger
        with ExitStack() as stack:
            visitor, callers = stack.enter_context(Visitor(self._urls[0])), {}
            for session in self.sessions:
                caller = Caller(self._urls, session, False, ledger, chance, self._halted)
                callers[caller.id] = stack.enter_context(closing(caller))
            while not self._closing.wait(_LOOK_BACK_SECONDS * self._slower):
                games = [
                    one
                    for one in list(ledger.acknowledged.values())
                    if one and one[-1].reply.get("seed")
                ]
                if not games:
                    continue
                first, *_, last = chance.choice(games[-20:] if chance.random() < 0.7 else games)
                with suppress(*LOST):
                    reply = visitor.get(f"/v1/games/{last.reply['id']}")
                    is_right = reply.status_code in (502, 503) or reply.json() == last.reply
                    assert is_right, f"an ended game reads otherwise, {reply.text}: {last}"
                again = callers[first.player].send(first)
                assert again in ("unavailable", first.reply), (
                    f"a game began again, {again}: {first}"
                )
                ledger.looks_back += 1

    def _watch(self, game):
        self._begin(self._follow, f"/v1/games/{game}/stream", "0", self.ledger.watched[game], game)

    def _follow(self, path, place, seen, game=None):
        tries = 0
        while not self._halted.wait(0.2 if tries else 0):
            tries += 1
            try:
                with (
                    Visitor(self._urls[tries % len(self._urls)]) as visitor,
                    visitor.stream("GET", path, headers={"Last-Event-ID": place}) as stream,
                ):
                    assert stream.status_code in (200, 502, 503), f"{path}: {stream.status_code}"
                    for place, event in events_of(stream):  # noqa: B007
                        seen.append(event)
                        if game and event["type"] in (
                            "GameFinished",
                            "ChallengeDeclined",
                            "ChallengeExpired",
                        ):
                            return
            except LOST:
                continue

    def _begin(self, job, *args):
        def guarded():
            try:
                job(*args)
            except Exception as error:
                if not self._halted.is_set():
                    self.ledger.alarms.append(f"{type(error).__name__}: {error}")
                    self._halted.set()
                    self._closing.set()

        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        return thread


class _Table:
    """Two players, one game at a time. No `expected_version` is sent: it would hide a double."""

    def __init__(self, pair, chance, ledger, closing, watch, slower):
        self.moves, self._thinking = 0, _THINKING_SECONDS * slower
        self.pauses = False
        self._pair, self._chance, self._ledger = pair, chance, ledger
        self._closing, self._watch = closing, watch
        self._keys = 0

    def play(self):
        try:
            while not self._closing.is_set():
                self._play_one_game()
        finally:
            for caller in self._pair:
                caller.close()

    def _play_one_game(self):
        chance = self._chance
        host, rival = chance.sample(self._pair, 2)
        terms = {"rules": chance.choice(sorted(RULES)), "practice": chance.random() < 0.1}
        if chance.random() < 0.5:
            game = self._do(host, "start", None, **terms)
        else:
            game = self._do(host, "challenge", None, opponents=[rival.id], **terms)
        if game:
            self._watch(game["id"])
        while game and game["status"] == "challenged":
            game = self._do(rival, "decline" if chance.random() < 0.1 else "accept", game)
        while game and game["status"] == "playing":
            if not self._closing.is_set():
                time.sleep(self._thinking)
            game = self._move(game)

    def _move(self, game):
        chance, turn = self._chance, game["turn"]
        mover, other = sorted(self._pair, key=lambda caller: caller.id != turn["player"])
        entropy, luck = f"{chance.getrandbits(64):016x}", chance.random()
        some = sorted(chance.sample(range(5), chance.randrange(5)))
        if luck < 0.002:
            return self._do(mover, "forfeit", game)
        if luck < 0.03:
            stranger = "not_your_turn" if len(game["seats"]) > 1 else "not_a_player"
            return self._do(other, "roll", game, stranger, entropy=entropy)
        if not turn["throws"]:
            return self._do(mover, "roll", game, entropy=entropy)
        if turn["throws"] == 3 or luck > 0.6 or self._closing.is_set():
            box = max(turn["options"], key=turn["options"].get)
            return self._do(mover, "score", game, box=box, cross_off=True)
        if luck > 0.45:
            return self._do(mover, "hold", game, positions=some)
        return self._do(mover, "roll", game, entropy=entropy, hold=some)

    def _do(self, caller, verb, game, refusal=None, **fields):
        """The game after the command; or as it was, if the command was refused."""
        if self.pauses and self._chance.random() < 0.2:
            self._closing.wait(_PAUSE_SECONDS)
        self._keys += 1
        command = Command(caller.id, verb, game and game["id"], fields, f"key-{self._keys}")
        outcome = caller.send(command)
        if outcome in ("unavailable", refusal):
            self._ledger.refused.append(command)
            return game
        assert isinstance(outcome, dict), (
            f"expected {refusal or 'a game'}, got {outcome}: {command}"
        )
        command.reply = outcome
        self._ledger.acknowledged[outcome["id"]].append(command)
        self.moves += 1
        assert not refusal, f"expected {refusal}, but it was carried out: {command}"
        if self._chance.random() < 0.03:
            again = caller.send(command, may_give_up=False)
            assert again == outcome, f"a repeated key got another reply, {again}: {command}"
        return outcome
