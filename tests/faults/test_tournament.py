import random

import pytest

from tests.faults import faults
from tests.faults.sidelines import Tournaments
from tests.faults.stage import Stage
from tests.support.processes import fivefold_json
from tests.support.waiting import until

GAMES = 6 * 32
KILLS = (*[faults.kill_game_worker] * 3, faults.kill_gateway, faults.kill_redis, faults.kill_up)


class LargeSwiss(Tournaments):
    PLAYERS, PAUSE = 64, 0

    def wants_another(self):
        self._closing.wait(0.1)
        return not self._made


@pytest.mark.timeout(400)
def test_a_swiss_of_64_has_one_game_for_each_pairing_while_services_are_killed(tmp_path):
    chance = random.Random(1)
    with Stage(tmp_path, "embedded", None, None) as stage:
        with LargeSwiss(stage, 1) as swiss:
            for number, kill in enumerate(chance.sample(KILLS, len(KILLS)), 1):
                # Each comes as a round ends, when there is most to lose.
                until(lambda due=32 * number: swiss.count >= due or swiss.has_failed, 120)
                kill(stage, chance)
                stage.heal()
        assert swiss.findings() == []
        assert swiss.count == GAMES
        report = fivefold_json("audit", *stage.store)
        assert (report["ok"], report["tournaments"], report["games"]) == (True, 1, GAMES)
