import time


def until(condition, seconds=30, what=None):
    """The condition's first true value. Fails the test if there is none in time."""
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, f"timed out waiting for {what or condition}"
        time.sleep(0.02)
    return value
