"""What can go wrong. Each fault strikes a stage, and makes its choices with a seeded `chance`."""

import msgspec
import psutil

from fivefold.engine.projections import GENERATIONS
from fivefold.features.games import keys as game_keys
from fivefold.features.players import keys as player_keys
from fivefold.store import keys
from tests.faults.stage import PARTITIONS
from tests.support.processes import frozen
from tests.support.waiting import until


def kill_gateway(stage, chance):
    _kill(stage, "gateway", chance)


def kill_game_worker(stage, chance):
    _kill(stage, "game", chance)


def kill_ranking_worker(stage, chance):
    _kill(stage, "ranking", chance)


def kill_delivery_worker(stage, _chance):
    _end(stage.process("delivery", under_up=True))


def kill_up(stage, _chance):
    stage.up.kill()
    stage.up.start()


def kill_redis(stage, chance):
    if stage.group:
        stage.group.fail_over(some_key(chance))
    else:
        _end(stage.process("store", under_up=True))


def freeze_game_worker(stage, chance):
    _freeze(stage, "game", chance)


def freeze_ranking_worker(stage, chance):
    _freeze(stage, "ranking", chance)


def cut_clients(stage, _chance):
    for relay in stage.relays:
        relay.cut()


def cut_store_connections(stage, chance):
    key = some_key(chance)
    for kind in chance.choice([["normal"], ["pubsub"], ["normal", "pubsub"]]):
        stage.ask(key, "CLIENT", "KILL", "TYPE", kind)


def flush_scripts(stage, chance):
    stage.ask(some_key(chance), "SCRIPT", "FLUSH")


def queue_garbage(stage, chance):
    home = game_keys.PARTITIONS[chance.randrange(PARTITIONS)]
    strange_order = [1, "no game", "nobody", b"", ["no such command"]]
    garbage = [
        chance.randbytes(chance.randrange(1, 200)),
        b"\x91" * 5000,
        msgspec.msgpack.encode(["nobody", 2**60, [strange_order]]),
    ]
    buried = stage.ask(home.commands, "XLEN", home.dead_letters)
    stage.ask(home.commands, "XADD", home.commands, "*", "p", chance.choice(garbage))
    until(lambda: stage.ask(home.commands, "XLEN", home.dead_letters) > buried, 60, "a dead letter")


def tear_a_write(stage, chance):
    """The embedded store's file can grow no further, as on a full disk."""
    journal = max(stage.embedded.journal.glob("*.incr.aof"), key=lambda path: path.stat().st_mtime)
    store = stage.process("store", under_up=True)
    most = journal.stat().st_size + chance.randrange(2000, 8000)
    store.rlimit(psutil.RLIMIT_CORE, (0, 0))
    store.rlimit(psutil.RLIMIT_FSIZE, (most, most))
    until(lambda: not store.is_running(), 60, "the store to give up")


def move_slot(stage, chance):
    stage.group.move_slot(some_key(chance))


def switch_over(stage, chance):
    stage.group.fail_over(some_key(chance), gently=True)


FAULTS = (
    *(kill_gateway, kill_game_worker, kill_ranking_worker, kill_delivery_worker),
    *(kill_up, kill_redis),
    *(freeze_game_worker, freeze_ranking_worker),
    *(cut_clients, cut_store_connections, flush_scripts, queue_garbage),
)
ONLY_ON = {
    "embedded": (tear_a_write,),
    "cluster": (move_slot, switch_over),
    "sentinel": (switch_over,),
    "endpoint": (switch_over,),
}


def some_key(chance):
    homes = [home.commands for home in game_keys.PARTITIONS[:PARTITIONS]]
    return chance.choice([*homes, keys.META, player_keys.ACCOUNTS, GENERATIONS])


def _kill(stage, name, chance):
    if chance.random() < 0.5:
        _end(stage.process(name, under_up=True))
    else:
        stage.extras[name].kill()
        stage.extras[name].start(wait=False)


def _end(process):
    process.kill()
    _, alive = psutil.wait_procs([process], timeout=60)
    assert not alive


def _freeze(stage, name, chance):
    """Until its lease has run out and the other worker has its partitions."""
    worker = stage.process(name, under_up=chance.random() < 0.5)
    with frozen(worker):
        until(lambda: worker.pid not in stage.leases(name), 60, "the lease to run out")
        stage.both_ready()
