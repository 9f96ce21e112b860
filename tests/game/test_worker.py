"""A partition's worker against a real store, one batch at a time."""

import asyncio

import msgspec
import pytest

from fivefold import ids
from fivefold.engine import dead_letters, queue
from fivefold.engine.commit import Conflict, Fence, Writes, commit, read_fence
from fivefold.engine.idempotency import idempotency_hash
from fivefold.engine.queue import CommandBatch, QueuedCommand
from fivefold.engine.worker import Worker
from fivefold.features.games import history
from fivefold.features.games import keys as game_keys
from fivefold.features.games.aggregate import Games
from fivefold.features.games.commands import Roll, Start
from fivefold.store import keys
from fivefold.store.errors import StoreError
from fivefold.store.opening import StoreSettings, open_store
from tests.support.redis_server import connect

GAME, PARTITION = ids.game_id("ann", [], "k", 1), game_keys.PARTITIONS[0]


def order(ticket, command, game=GAME):
    return QueuedCommand(
        ticket, game, "ann", idempotency_hash("ann", game, str(ticket), b""), command
    )


class Bench:
    def __init__(self, store, redis):
        self.store, self.redis = store, redis
        self.replies = redis.pubsub()
        self.replies.subscribe(keys.replies_channel("test"))
        self.replies.get_message(timeout=30)

    async def send(self, *orders, life=9000):
        await queue.enqueue(
            self.store, PARTITION, CommandBatch("test", self.store.clock.now() + life, orders)
        )

    async def worker(self, name):
        worker = Worker(self.store, Games(self.store, 0), name, 10)
        await worker.locate()
        return worker

    async def queued(self):
        return await self.store.connection.one(
            PARTITION.commands, "XRANGE", PARTITION.commands, "-", "+"
        )

    async def versions(self):
        return len(await history.read_events(self.store, GAME))

    def answers(self):
        message = self.replies.get_message(timeout=30)
        return {answer.ticket: answer.code for answer in queue.decode_answers(message["data"])}


@pytest.fixture
def on_bench(redis_url):
    def run(scenario):
        async def main():
            async with open_store(StoreSettings(redis_url, partitions=1)) as store:
                await scenario(Bench(store, connect(redis_url)))

        asyncio.run(main())

    return run


def test_of_two_workers_with_one_batch_only_the_first_commits(on_bench):
    async def scenario(bench):
        one, other = await bench.worker("one"), await bench.worker("other")
        await bench.send(order(1, Start("general")), order(2, Roll()))
        batch = await bench.queued()
        await asyncio.gather(one.handle(batch), other.handle(batch))
        assert (one.cursor, other.cursor) == (batch[-1][0], None)
        assert (await bench.versions(), await bench.queued()) == (2, [])

        await bench.send(order(3, Roll()))
        await other.locate()
        await other.handle(await bench.queued())
        assert [bench.answers(), bench.answers()] == [{1: "", 2: ""}, {3: ""}]
        assert await bench.versions() == 3

    on_bench(scenario)


def test_a_command_past_its_deadline_does_not_fire(on_bench):
    async def scenario(bench):
        await bench.send(order(1, Start("general")))
        await bench.send(order(2, Roll()), life=-1)
        await (await bench.worker("one")).handle(await bench.queued())
        assert (bench.answers(), await bench.versions()) == ({1: "", 2: "unavailable"}, 1)

    on_bench(scenario)


def test_commands_are_seen_after_the_stores_clock_went_back(on_bench):
    async def scenario(bench):
        tomorrow = b"%d-7" % (bench.store.clock.now() + 86_400_000)
        bench.redis.set(PARTITION.cursor, tomorrow + b" one")
        await bench.send(order(1, Start("general")))
        await bench.send(order(2, Roll()))
        [(_, unhandled)] = await bench.store.connection.one(
            PARTITION.commands, "XREAD", "STREAMS", PARTITION.commands, tomorrow
        )
        assert len(unhandled) == 2 and unhandled == await bench.queued()

    on_bench(scenario)


def test_a_commit_that_cannot_be_whole_writes_nothing(on_bench):
    async def scenario(bench):
        first, second = Fence(), Fence(b"1-0 one")
        late = Writes([game_keys.stream(GAME)], [b"event"], deadline=bench.store.clock.now() - 1000)
        with pytest.raises(Conflict, match="expected to commit by"):
            await commit(bench.store, PARTITION, first, second, late)
        bench.redis.set(PARTITION.log, "not a stream")
        with pytest.raises(StoreError, match="WRONGTYPE"):
            both = Writes([game_keys.stream(GAME), PARTITION.log], [b"event", b"entry"])
            await commit(bench.store, PARTITION, first, second, both)
        assert (await bench.versions(), await read_fence(bench.store, PARTITION)) == (0, first)

    on_bench(scenario)


def test_what_cannot_be_handled_becomes_a_dead_letter_and_blocks_nothing(on_bench):
    damaged, foreign = "00" + "d" * 18, "07" + "f" * 18

    async def scenario(bench):
        bench.redis.xadd(PARTITION.commands, {"what": b"\xc1\xff"})
        bench.redis.xadd(game_keys.stream(damaged), {"e": b"rubbish"}, "0-1")
        await bench.send(
            order(1, Start("poker")),
            order(2, msgspec.Raw(msgspec.msgpack.encode([99, "a command from the future"]))),
            order(3, Roll(), damaged),
            order(4, Roll(), foreign),
            order(5, Start("general")),
        )
        await (await bench.worker("one")).handle(await bench.queued())
        assert bench.answers() == dict.fromkeys([1, 2, 3, 4], "internal") | {5: ""}
        reasons = [
            letter.reason for letter in (await dead_letters.read(bench.store, PARTITION)).values()
        ]
        causes = ("Not a batch", "Not a command", "poker", "unreadable event", "partition")
        assert all(cause in reason for cause, reason in zip(causes, reasons, strict=True))
        assert (await bench.versions(), await bench.queued()) == (1, [])

    on_bench(scenario)
