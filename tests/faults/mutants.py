"""Copies of the packages with one safeguard taken out, to show that the harness can fail."""

import shutil
from importlib.util import find_spec

MUTANTS = {
    "cursor-check": (
        "fivefold/engine/commit.lua",
        "if found ~= expected then",
        "if false then",
    ),
    "idempotency-check": ("fivefold/engine/batch.py", "if key in handled.by_key:", "if False:"),
    "read-back": (
        "fivefold/engine/archiver.py",
        "await _read_back(store, partition, packed, numbered)",
        "pass",
    ),
    # Only workers read what is not confirmed.
    "archived-id-check": (
        "fivefold/engine/streams.py",
        "if not moved or not absent",
        "if not confirmed or not moved or not absent",
    ),
    "sleep-fence": (
        "fivefold/features/games/fall_asleep.lua",
        "redis.call('SET', cursor,",
        "type(",
    ),
}


def mutate(name, folder):
    """The variables that make a process run the copy."""
    return change_copy(folder, *MUTANTS[name])


def change_copy(folder, path, old, new):
    package = path.partition("/")[0]
    [source] = find_spec(package).submodule_search_locations
    if not (folder / package).exists():
        shutil.copytree(source, folder / package, ignore=shutil.ignore_patterns("__pycache__"))
    text = (folder / path).read_text()
    assert text.count(old) == 1, f"{path} no longer has `{old}`: update the harness"
    (folder / path).write_text(text.replace(old, new))
    return {"PYTHONPATH": str(folder)}
