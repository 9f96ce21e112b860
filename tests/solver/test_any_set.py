"""The solver against a brute force, for random small rule sets."""

from random import Random

import pytest

from fivefold.rules import RulesError, from_table
from fivefold.solver.solve import Solver, build_table
from tests.solver.brute_force import BruteForce

CONDITIONS = [
    {},
    *({"alike": sizes} for sizes in ([2], [3], [2, 2], [3, 2], [4, 1])),
    *({"run": length} for length in (3, 4, 5)),
    *({"faces": faces} for faces in ([6], [1, 3, 5], [2, 3, 4, 5, 6])),
]


def random_box(random):
    if random.random() < 0.4:
        return {"face": random.randint(1, 6)}
    return random.choice(CONDITIONS) | {
        "five_alike": random.random() < 0.3,
        "points": random.choice(["matched", "all", random.randint(1, 40)]),
        "plus": random.choice([0, 0, 7]),
    }


def random_set(random, boxes):
    while True:
        table = {"id": "any", "name": "Any", "throws": random.randint(1, 5)}
        table["boxes"] = {f"box_{number}": random_box(random) for number in range(boxes)}
        if random.random() < 0.7:
            table["upper_bonus"] = {"target": random.randint(1, 30), "points": 35}
        if random.random() < 0.6:
            table["boxes"]["box_0"] = {"alike": [5], "points": random.choice(["all", 50])}
            table["joker"] = random.random() < 0.6
            if random.random() < 0.7:
                table["extra_bonus"] = {"points": 100, "even_for_zero": random.random() < 0.5}
        try:
            return from_table(table, {})
        except RulesError:
            continue


@pytest.mark.parametrize(
    ("seed", "boxes"),
    [
        *((seed, 1 + seed % 3) for seed in range(9)),
        *(pytest.param(seed, 3 + seed % 2, marks=pytest.mark.slow) for seed in range(9, 21)),
    ],
)
def test_par_is_that_of_a_brute_force(seed, boxes):
    rules = random_set(Random(seed), boxes)
    wanted = BruteForce(rules).hold(frozenset(), 0, (), 0)
    assert Solver(rules, build_table(rules)).par == pytest.approx(wanted, abs=1e-9)
