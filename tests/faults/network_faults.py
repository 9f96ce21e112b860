"""Network partitions. Packets vanish, in one direction or in both, and nobody is told."""

import subprocess
from contextlib import contextmanager

import psutil

from tests.faults.archive_faults import see_play_go_on
from tests.faults.faults import some_key
from tests.support import namespace
from tests.support.processes import is_ready
from tests.support.waiting import until

_DIRECTIONS = {"from": ["sport"], "to": ["dport"], "both": ["sport", "dport"]}


@contextmanager
def cut_off(processes, direction, but=()):
    """All of their ports `but` these. Either direction keeps a new connection from being made."""
    assert namespace.is_own(), "a firewall is only ever changed in the harness's own namespace"
    ports = {one.laddr.port for process in processes for one in process.net_connections("tcp")}
    listed = ", ".join(map(str, ports - set(but)))
    rules = [f"tcp {end} {{ {listed} }} drop" for end in _DIRECTIONS[direction]]
    rules += [f"meta skgid {one.gids().real} tcp flags syn / syn,ack drop" for one in processes]
    chain = "\n".join(["type filter hook postrouting priority 0", *rules])
    _firewall(f"table inet cut {{\nchain out {{\n{chain}\n}}\n}}\n")
    try:
        yield
    finally:
        _firewall("delete table inet cut\n")


def _firewall(script):
    subprocess.run(["nft", "--file", "-"], input=script, text=True, check=True)


def _worker(stage, chance, direction):
    worker = stage.process(name := chance.choice(["game", "ranking"]), under_up=False)
    with cut_off([worker], direction):
        until(lambda: worker.pid not in stage.leases(name), 60, "the lease to run out")
        stage.both_ready()


def _gateway(stage, _chance, direction):
    """Its clients still reach it."""
    url = stage.gateways[1]
    with cut_off([stage.process("gateway", under_up=False)], direction, [int(url.split(":")[2])]):
        until(lambda: not is_ready(url), 60, "the gateway to notice")


def _primary(stage, chance, direction):
    group, key = stage.group, some_key(chance)
    until(group.is_whole, 90, "every replica to follow its primary")
    old, replicas = group.primary_of(key), group.replicas_of(key)
    with cut_off([psutil.Process(old.process.pid)], direction):
        until(lambda: any(one.is_primary for one in replicas), 90, "a replica to be promoted")
    until(lambda: not old.is_primary and group.is_whole(), 90, "the old primary to follow the new")


def _sentinels(stage, _chance, direction):
    group = stage.group
    primary = group.primary_of("")

    def written():
        return int(primary.fields("INFO", "commandstats")["cmdstat_xadd"].split(",")[0][6:])

    with cut_off([psutil.Process(one.process.pid) for one in group.watchers], direction):
        before = written()
        until(lambda: written() > before + 500, 90, "play to go on without the Sentinels")
    until(group.is_whole, 90, "the Sentinels to agree again")


def _postgres(stage, _chance, direction):
    with cut_off(stage.postgres.family()[:1], direction):
        see_play_go_on(stage)


def network_faults(store, archive):
    strikes = [_worker, _gateway, _primary]
    strikes += [_sentinels] * (store == "sentinel") + [_postgres] * (archive == "postgresql")
    return [_fault(strike, direction) for strike in strikes for direction in _DIRECTIONS]


def _fault(strike, direction):
    def fault(stage, chance):
        strike(stage, chance, direction)

    fault.__name__ = f"cut_{direction}{strike.__name__}"
    return fault
