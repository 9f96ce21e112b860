import pytest

from fivefold import times
from fivefold_ops.settings import typed_time


@pytest.mark.parametrize(
    "typed",
    [
        " 2026-12-04t08:30z ",
        "2026-12-04  8:30",
        "2026/12/4 8:30 am",
        "2026-12-04 10:30 +02:00",
        "2026-12-04 10:30 utc+2",
        "2026-12-04 03:30 GMT-5",
        "4 dec 2026 08:30 GMT",
        "Fri Dec  4 08:30:00 UTC 2026",
        "20261204T083000.000Z",
    ],
)
def test_a_time_is_read_as_it_was_meant(typed):
    assert times.to_text(typed_time.read(typed)) == "2026-12-04T08:30:00.000Z"


@pytest.mark.parametrize(
    "typed", ["", "18:30", "4 December", "04/12/2026", "2026-12-04 8:30 CST", "2026-13-01", "soon"]
)
def test_a_time_that_could_be_several_or_none_is_refused(typed):
    with pytest.raises(ValueError, match="write one such as"):
        typed_time.read(typed)
