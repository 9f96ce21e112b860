"""Seeded games through the real `decide`, for tests and benchmarks."""

import hashlib

from fivefold.features.games.commands import Accept, Roll, Score, Start, with_terms
from fivefold.features.games.decide import Context, decide
from fivefold.features.games.events import Terms
from fivefold.features.games.state import Game, evolve


class SeededGame:
    """The same name always gives the same seed."""

    def __init__(self, rules, name, players=("ann",), scoring=None):
        self.seed = hashlib.sha256(f"{rules} {name}".encode()).digest()
        self.game = Game(str(name))
        start = Start(rules, tuple(players[1:]))
        self.send(
            with_terms(start, Terms("solo", scoring=scoring)) if scoring else start, players[0]
        )
        for player in players[1:]:
            self.send(Accept(), player)

    def events_of(self, command, player=None):
        player = player or self.game.players[self.game.turn]
        return decide(self.game, command, Context(player, 0, self.seed))

    def send(self, command, player=None):
        for event in self.events_of(command, player):
            evolve(self.game, event)

    def move(self, strategy, entropy=lambda seeded, hold: ""):
        game = self.game
        move = strategy(game.seats[game.turn], game.dice, game.throws)
        if move.box:
            self.send(Score(move.box, cross_off=True))
        else:
            self.send(Roll(entropy(self, move.hold), move.hold))

    def finish(self, strategy, **how):
        while not self.game.ended:
            self.move(strategy, **how)
        return self.game


def any_move(solver, random):
    return lambda seat, dice, throws: random.choice(solver.hint(seat, dice, throws).moves)


def best_of(tries, solver):
    """The entropy that someone who knows the seed would send."""

    def entropy(seeded, hold):
        game = seeded.game

        def worth(entropy):
            dice = seeded.events_of(Roll(entropy, hold))[-1].dice
            return solver.hint(game.seats[game.turn], dice, game.throws + 1).expected

        return max(map(str, range(tries)), key=worth)

    return entropy
