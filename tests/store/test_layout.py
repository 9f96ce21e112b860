"""What import-linter cannot see."""

import re

from tests.support.tools import ROOT

SOURCES = {
    path.relative_to(ROOT).as_posix(): path.read_text()
    for folder in ("shared", "services")
    for path in (ROOT / folder).rglob("*.py")
}


def files_with(pattern):
    return {name for name, text in SOURCES.items() if re.search(pattern, text)}


def test_only_the_engine_reads_streams_and_one_function_asks_it_for_games():
    assert files_with(r'"XRANGE"') == {
        "shared/fivefold/engine/streams.py",
        # It only compares one log entry with its copy.
        "shared/fivefold/store/archive/_pairing.py",
        "shared/fivefold/engine/dead_letters.py",
        # The accounts' log is never archived, and this runs where no store has been opened.
        "shared/fivefold/features/players/scrubbing.py",
        # A queue, which is never archived.
        "services/ops/fivefold_ops/backup/deliveries.py",
    }
    assert files_with(r"streams\.read_aggregates\(") == {
        "shared/fivefold/features/games/history.py",
        "shared/fivefold/engine/plain.py",
        "services/ops/fivefold_ops/audit/plain.py",
        "shared/fivefold/features/tournaments/history.py",
    }
    assert (
        SOURCES["shared/fivefold/features/games/history.py"].count("streams.read_aggregates(") == 1
    )
