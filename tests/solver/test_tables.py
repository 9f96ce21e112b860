import asyncio
import os
import subprocess
import sys
import tracemalloc

import psutil
import pytest

from fivefold.rules import RULES, from_toml
from fivefold.solver.table_file import TableError, load, table_path
from fivefold.solver.tables import ValueTables
from tests.support.house_rules import QUICK
from tests.support.tables import build_held_up, copy_table, solver_for
from tests.support.waiting import until

GENERAL = RULES["general"]

WAITS_FOR_A_TABLE = """
import asyncio, pathlib, sys
from fivefold.rules import RULES
from fivefold.solver.tables import ValueTables
asyncio.run(ValueTables(pathlib.Path(sys.argv[1])).solver(RULES["general"]))
"""


def waiting_builders(folder):
    """The processes below this one that have opened the table's lock."""
    found = []
    for child in psutil.Process().children(recursive=True):
        try:
            if any(file.path.startswith(str(folder)) for file in child.open_files()):
                found.append(child)
        except psutil.Error:
            continue
    return found


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def lock(tmp_path):
    with build_held_up(tmp_path, "general") as file:
        yield file


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:-8],
        lambda content: content + b"\0" * 8,
        lambda content: content[:100] + bytes([content[100] ^ 1]) + content[101:],
    ],
    ids=["empty", "cut off", "too long", "one bit"],
)
def test_a_damaged_file_is_not_loaded(tmp_path, damage):
    path = copy_table("general", tmp_path)
    assert load(tmp_path, GENERAL).par == solver_for("general").par
    path.write_bytes(damage(path.read_bytes()))
    assert load(tmp_path, GENERAL) is None


def test_the_table_of_other_rules_is_not_loaded(tmp_path):
    official = RULES["yahtzee_official"]
    copy_table("yahtzee", tmp_path).rename(table_path(tmp_path, official))
    assert load(tmp_path, official) is None


def test_a_table_that_another_process_is_building_is_waited_for_and_not_built_twice(tmp_path, lock):
    async def wait_behind_the_lock():
        tables = ValueTables(tmp_path)
        assert await tables.if_built(GENERAL) is None
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(tables.solver(GENERAL), 0.001)
        await asyncio.to_thread(until, lambda: waiting_builders(tmp_path))
        written = copy_table("general", tmp_path).stat()
        lock.close()
        assert await tables.solver(GENERAL) is await tables.if_built(GENERAL)
        return written

    written = asyncio.run(wait_behind_the_lock())
    assert table_path(tmp_path, GENERAL).stat().st_ino == written.st_ino


def test_a_builder_has_low_priority_and_dies_with_its_killed_parent(tmp_path, lock):
    with subprocess.Popen([sys.executable, "-c", WAITS_FOR_A_TABLE, tmp_path]) as parent:
        try:
            (builder,) = until(lambda: waiting_builders(tmp_path))
            assert builder.nice() == min(19, psutil.Process().nice() + 10)
            assert os.getsid(builder.pid) == builder.pid
        finally:
            parent.kill()
    assert until(lambda: has_ended(builder))


def test_closing_ends_a_build(tmp_path, lock):
    async def close_while_building():
        tables = ValueTables(tmp_path)
        waiting = asyncio.create_task(tables.solver(GENERAL))
        (builder,) = await asyncio.to_thread(until, lambda: waiting_builders(tmp_path))
        await tables.close()
        await asyncio.gather(waiting, return_exceptions=True)
        return has_ended(builder)

    assert asyncio.run(close_while_building())


def test_a_folder_that_cannot_be_written_is_named_and_is_tried_again_later(tmp_path):
    folder = tmp_path / "tables"
    # A file in the way stops root too, which permissions would not.
    folder.touch()

    async def ask_until_mended():
        tables = ValueTables(folder)
        with pytest.raises(TableError, match=f"^Cannot keep the solver's tables in {folder}: "):
            await tables.solver(GENERAL)
        folder.unlink()
        folder.mkdir()
        copy_table("general", folder)
        async with asyncio.timeout(60):
            while True:
                try:
                    return await tables.solver(GENERAL)
                except TableError:
                    await asyncio.sleep(0.05)

    assert asyncio.run(ask_until_mended()).rules is GENERAL


def test_a_loaded_table_takes_no_memory_of_its_own(tmp_path):
    size = copy_table("general", tmp_path).stat().st_size
    load(tmp_path, GENERAL)
    tracemalloc.start()
    try:
        solver = load(tmp_path, GENERAL)
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert solver.par == solver_for("general").par
    assert held < size / 10


@pytest.mark.slow
def test_tables_that_are_needed_together_are_built_two_at_a_time(tmp_path, monkeypatch):
    sets = [from_toml(QUICK.replace('"quick"', f'"{name}"'), {}) for name in "abc"]
    start, started, at_once = asyncio.create_subprocess_exec, [], []

    async def counting(*words, **keys):
        started.append(await start(*words, **keys))
        at_once.append(sum(process.returncode is None for process in started))
        return started[-1]

    async def build_all():
        async with ValueTables(tmp_path) as tables:
            return await asyncio.gather(*map(tables.solver, sets))

    monkeypatch.setattr(asyncio, "create_subprocess_exec", counting)
    assert [solver.rules for solver in asyncio.run(build_all())] == sets
    assert max(at_once) <= 2
