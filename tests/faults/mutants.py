"""Copies of the packages with one safeguard taken out, to show that the harness can fail."""

import shutil
from importlib.util import find_spec

MUTANTS = {
    "cursor-check": (
        "fivefold/eventstore/commit.lua",
        "if found ~= expected then",
        "if false then",
    ),
    "idempotency-check": ("fivefold/eventstore/batch.py", "if key in handled.by_key:", "if False:"),
}


def mutate(name, folder):
    """The variables that make a process run the copy."""
    path, safeguard, nothing = MUTANTS[name]
    package = path.partition("/")[0]
    [source] = find_spec(package).submodule_search_locations
    shutil.copytree(source, folder / package, ignore=shutil.ignore_patterns("__pycache__"))
    text = (folder / path).read_text()
    assert text.count(safeguard) == 1, f"{path} no longer has `{safeguard}`: update MUTANTS"
    (folder / path).write_text(text.replace(safeguard, nothing))
    return {"PYTHONPATH": str(folder)}
