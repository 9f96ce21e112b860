"""Which steps of the store's clock are believed, and when."""

import pytest

from fivefold.store.doubt import Doubt, after_reading, newest

SECOND, MINUTE, HOUR, DAY = 1000, 60_000, 3600_000, 86_400_000
START = 20_000 * DAY


class Watch:
    """A process that reads the clock every ten seconds."""

    def __init__(self):
        self.clock, self.known = START, Doubt(START)

    def step(self, by):
        self.clock += by
        self.known = after_reading(self.known, self.clock, by)

    def run(self, span):
        for _ in range(span // (10 * SECOND)):
            self.clock += 10 * SECOND
            self.step(0)

    def restart(self, clock_moved_by):
        self.clock += clock_moved_by
        self.step(0)

    @property
    def now(self):
        return self.clock - self.known.step - START


@pytest.mark.parametrize("by", [40 * DAY, 2 * MINUTE, -2 * MINUTE, -2 * DAY])
def test_a_step_that_comes_back_never_shows(by):
    watch = Watch()
    watch.step(by)
    watch.run(10 * MINUTE)
    assert (watch.now, watch.known.step) == (10 * MINUTE, by)
    watch.step(-by + 3 * SECOND)
    assert (watch.now, watch.known.step) == (10 * MINUTE + 3 * SECOND, 0)


@pytest.mark.parametrize("by", [8 * HOUR, -8 * HOUR])
def test_a_step_is_believed_after_a_steady_hour(by):
    watch = Watch()
    watch.step(by // 2)
    watch.run(50 * MINUTE)
    watch.step(by // 2)
    watch.run(59 * MINUTE)
    assert watch.now == 109 * MINUTE
    watch.run(MINUTE)
    assert watch.now == by + 110 * MINUTE


def test_small_steps_are_believed_until_they_add_up_backward():
    watch = Watch()
    watch.step(50 * SECOND)
    watch.step(-50 * SECOND)
    assert (watch.now, watch.known.step) == (0, 0)
    watch.step(-50 * SECOND)
    assert watch.now >= 50 * SECOND


def test_a_stop_of_any_length_is_believed_but_a_step_after_it_is_not():
    watch = Watch()
    watch.restart(40 * DAY)
    watch.step(40 * DAY)
    assert watch.now == 40 * DAY


def test_a_start_behind_goes_on_from_the_stop_until_the_clock_is_set():
    watch = Watch()
    watch.restart(-2 * DAY)
    watch.run(MINUTE)
    assert MINUTE <= watch.now < 2 * MINUTE
    watch.step(2 * DAY + 8 * HOUR)
    assert (watch.now, watch.known.step) == (8 * HOUR + MINUTE, 0)


def test_a_start_ahead_is_forgotten_as_soon_as_the_clock_is_set():
    watch = Watch()
    watch.restart(40 * DAY)
    watch.step(-39 * DAY)
    assert (watch.now, watch.known.step) == (DAY, 0)


def test_a_restart_ends_a_doubt_only_if_the_clock_is_back():
    watch = Watch()
    watch.step(40 * DAY)
    watch.restart(5 * MINUTE)
    assert watch.now == 5 * MINUTE
    watch.restart(5 * MINUTE - 40 * DAY)
    assert (watch.now, watch.known.step) == (10 * MINUTE, 0)


def test_one_process_whose_machine_was_paused_puts_nothing_in_doubt():
    seen_by_others = Doubt(START + DAY - 15 * SECOND)
    assert after_reading(seen_by_others, START + DAY, jump=DAY).step == 0


def test_a_reading_from_before_a_step_does_not_hide_it():
    found = after_reading(Doubt(START), START + DAY, jump=DAY)
    assert newest(found, Doubt(START), Doubt(START + SECOND)) == found
    accepted = Doubt(START + DAY + SECOND)
    assert newest(found, found, accepted) == accepted
