import itertools

import pytest


@pytest.fixture
def bring(tmp_path):
    """Imports lines of CSV, with the header first, and gives the report."""
    numbers = itertools.count()

    def run(site, kind, lines, *flags, exits=0):
        path = tmp_path / f"{next(numbers)}.csv"
        path.write_text("\n".join(lines), encoding="utf-8")
        return site.json("import", kind, path, *flags, exits=exits)

    return run
