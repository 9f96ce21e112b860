"""Turns queued commands into the writes of one commit. It reads nothing and writes nothing."""

from collections import defaultdict
from typing import Generic

import structlog

from fivefold.api.problems import Refusal
from fivefold.engine import dead_letters, mailbox, queue
from fivefold.engine.aggregate import Aggregate, C, S
from fivefold.engine.cache import Cache
from fivefold.engine.commit import Writes
from fivefold.engine.idempotency import KEY_HASH_BYTES, command_id
from fivefold.engine.queue import Answer, CommandBatch, QueuedCommand
from fivefold.store import keys
from fivefold.store.errors import StoreDown, public_reason

MAX_NO_OP_KEYS = 1000
COMMIT_MARGIN_MS = 1000
"""A command with less time left is turned away, so that it cannot make its whole batch late."""

log = structlog.get_logger()


def is_late(batch: CommandBatch[C], now: int) -> bool:
    # With far too long left, it was queued before the clock was set back.
    return not COMMIT_MARGIN_MS <= batch.deadline - now <= 2 * queue.COMMAND_LIFE_MS


class Batch(Generic[S, C]):
    def __init__(self, aggregate: Aggregate[S, C], cache: Cache[S], now: int) -> None:
        self.outcomes: list[tuple[QueuedCommand[C], Answer]] = []
        self._aggregate = aggregate
        self._partition = aggregate.partition
        self._cache = cache
        self._now = now
        self._writes = Writes()
        self._answers: defaultdict[str, list[Answer]] = defaultdict(list)

    def take(self, batch: CommandBatch[C], *, late: bool = False) -> None:
        answers = self._answers[batch.sender]
        if not late:
            self._writes.deadline = min(self._writes.deadline or batch.deadline, batch.deadline)
        for queued in batch.commands:
            if late:
                answer = Answer(queued.ticket, "unavailable", b"It waited too long. Send it again.")
            elif queued.command is None:
                answer = Answer(queued.ticket, "", b"")
            else:
                answer = self._answer(queued)
            answers.append(answer)
            if queued.command is not None:
                self.outcomes.append((queued, answer))

    def dead_letter(self, reason: str, content: bytes, sender: str = "", ticket: int = 0) -> None:
        """Files one, and tells its sender if there is a known one."""
        log.error("dead letter", reason=reason)
        self._writes.dead_letters.append(dead_letters.encode(self._now, reason, content))
        if sender:
            self._answers[sender].append(_internal(ticket))

    def writes(self) -> Writes:
        for sender, answers in self._answers.items():
            if mailbox.is_address(sender):
                self._writes.fields[self._partition.mailbox, sender] = queue.encode(answers)
            else:
                self._writes.messages.append((keys.replies_channel(sender), queue.encode(answers)))
        self._aggregate.finish(self._writes)
        return self._writes

    def _answer(self, queued: QueuedCommand[C]) -> Answer:
        state = self._cache.states.get(queued.id)
        if state is None:
            if isinstance(failure := self._cache.failures.get(queued.id), StoreDown):
                return Answer(queued.ticket, "unavailable", public_reason(failure).encode())
            reason = str(failure or "Its id belongs to no such partition.")
        else:
            version = len(state.history)
            try:
                return self._carry_out(state, queued)
            except Refusal as refusal:
                return Answer(queued.ticket, refusal.code, refusal.detail.encode())
            except Exception as error:
                log.exception("command failed", command=command_id(queued.idempotency_hash))
                self._cache.states[queued.id] = self._aggregate.rewind(state, version)
                reason = f"{type(error).__name__}: {error}"
        self.dead_letter(reason, queue.encode(queued))
        return _internal(queued.ticket)

    def _carry_out(self, state: S, queued: QueuedCommand[C]) -> Answer:
        aggregate, writes, hashed = self._aggregate, self._writes, queued.idempotency_hash
        handled, key = self._cache.handled[queued.id], hashed[:KEY_HASH_BYTES]
        if key in handled.by_key:
            return self._repeat(state, queued, *handled.by_key[key])

        events = aggregate.decide(state, queued, self._now)
        for event in events:
            aggregate.evolve(state, event)
        answer = Answer(queued.ticket, "", aggregate.reply(state))

        # Nothing below can fail, so a command adds all of its writes or none.
        if events:
            stream = self._partition.stream(queued.id)
            for event in events:
                writes.append(stream, aggregate.encode(event))
            answer.milestone = aggregate.write(state, events, key, writes)
        elif queued.keyed and handled.no_ops < MAX_NO_OP_KEYS:
            # It changed nothing now; sent again later, it must still change nothing.
            handled.no_ops += 1
            no_op_keys = self._partition.no_op_keys(queued.id)
            writes.fields[no_op_keys, hashed] = b"%d" % len(state.history)
        else:
            return answer
        handled.by_key[key] = (hashed, len(state.history))
        return answer

    def _repeat(self, state: S, queued: QueuedCommand[C], hashed: bytes, version: int) -> Answer:
        if hashed != queued.idempotency_hash:
            raise Refusal(
                "idempotency_key_reused", "This key was used for another command. Use a new key."
            )
        then = self._aggregate.rewind(state, version)
        return Answer(queued.ticket, "", self._aggregate.reply(then))


def _internal(ticket: int) -> Answer:
    return Answer(ticket, "internal", b"The command could not be handled, and was not applied.")
