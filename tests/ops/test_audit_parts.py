import subprocess
import sys
from contextlib import closing
from random import Random

import pytest

from fivefold_ops.audit.items import Items

COUNT_FORKS = """
import multiprocessing
from fivefold_ops.audit.workers import process_pool

with process_pool(3):
    print(len(multiprocessing.active_children()))
print(len(multiprocessing.active_children()))
"""


@pytest.mark.parametrize("in_memory", [0, 5, 1000])
def test_items_are_the_same_in_memory_and_on_disk(in_memory):
    random, kept = Random(1), {}
    with closing(Items(in_memory)) as items:
        for step in range(1, 1000):
            changed, asked = ((random.choice("abc"), random.choice("wxyz")) for _ in range(2))
            kept[changed] = random.choice([None, "", str(step)])
            items.set(*changed, kept[changed])
            assert items.get(*asked) == kept.get(asked)
            present = sorted(item for item in kept if kept[item] is not None)
            if step % 200 == 0:
                assert items.after(*asked, 4) == [one for one in present if one > asked][:4]
            elif step % 100 == 0:
                assert items.fields_of("b") == {f: kept[k, f] for k, f in present if k == "b"}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere they are not forks")
def test_every_worker_is_forked_before_it_could_inherit_a_lock_and_ends_with_the_pool():
    assert subprocess.check_output([sys.executable, "-c", COUNT_FORKS], text=True) == "3\n0\n"
