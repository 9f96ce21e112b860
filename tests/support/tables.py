"""The solver's tables, built once for all tests and all their servers."""

import fcntl
import hashlib
import shutil
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import fivefold
from fivefold.rules import RULES
from fivefold.solver.table_file import load_or_build, table_path


@cache
def tables_folder():
    """Kept between runs, under a name that changes with the source that fills a table."""
    package = Path(fivefold.__file__).parent
    sources = [package / "solver" / f"{name}.py" for name in ("holds", "scoring", "solve", "turn")]
    sources += [package / "rules" / name for name in ("_description.py", "_ruleset.py")]
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    folder = Path(__file__).parents[2] / ".cache" / "tables" / digest[:16]
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@cache
def solver_for(rules):
    """Once it returns, servers that share the tables answer for these rules without a 503."""
    return load_or_build(tables_folder(), RULES[rules])


def share_tables(data):
    """Links a data folder to the shared tables, unless it has a `tables` of its own.

    Whoever needs a table first builds it, under the lock that the product itself uses.
    """
    data.mkdir(parents=True, exist_ok=True)
    if not (data / "tables").exists():
        (data / "tables").symlink_to(tables_folder())
    return data


def copy_table(rules, folder):
    solver_for(rules)
    return shutil.copy(table_path(tables_folder(), RULES[rules]), table_path(folder, RULES[rules]))


@contextmanager
def build_held_up(folder, rules):
    """Holds the table's lock, as another process does in the middle of its build."""
    with table_path(folder, RULES[rules]).with_suffix(".lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield lock


def has_numpy(process):
    return any("numpy" in region.path for region in process.memory_maps())


def _build(rules):
    solver_for(rules)


if __name__ == "__main__":
    with ProcessPoolExecutor(len(RULES)) as pool:
        list(pool.map(_build, RULES))
