"""Turns a batch of orders into the writes of one commit. It reads nothing and writes nothing."""

import secrets
from collections import defaultdict

import msgspec
import structlog

from fivefold import dice, ids
from fivefold.api.problems import Refusal
from fivefold.eventstore import dead_letters, queue
from fivefold.eventstore.commit import Writes
from fivefold.eventstore.queue import Answer, CommandBatch, QueuedCommand
from fivefold.games import history
from fivefold.games.commands import Command, Reseed, Start
from fivefold.games.decide import Context, counts_toward_limit, decide
from fivefold.games.events import LIFECYCLE, DiceHeld, DiceRolled, Event, Lifecycle
from fivefold.games.history import LogEntry
from fivefold.games.publish import view
from fivefold.games.state import Game, evolve, fold
from fivefold.store import keys, signals
from fivefold_game.tables import Table

MAX_IDLE_MARKS = 1000
COMMIT_MARGIN_MS = 1000
"""A command with less time left is turned away, so that it cannot make its whole batch late."""

_WITHIN_A_TURN = (DiceRolled, DiceHeld)
_to_json = msgspec.json.Encoder().encode

log = structlog.get_logger()


class Batch:
    def __init__(
        self, partition: int, now: int, tables: dict[str, Table], challenges: dict[str, int]
    ) -> None:
        """`challenges` holds the count of every scope that the orders could change."""
        self.outcomes: list[tuple[QueuedCommand, Answer]] = []
        self._home = keys.PARTITIONS[partition]
        self._now = now
        self._tables = tables
        self._challenges = challenges
        self._writes = Writes()
        self._moves = signals.Moves()
        self._answers: defaultdict[str, list[Answer]] = defaultdict(list)

    def take(self, parcel: CommandBatch) -> None:
        answers = self._answers[parcel.gateway]
        # With far too long left, it was queued before the clock was set back.
        late = not COMMIT_MARGIN_MS <= parcel.deadline - self._now <= 2 * queue.COMMAND_LIFE_MS
        if not late:
            self._writes.deadline = min(self._writes.deadline or parcel.deadline, parcel.deadline)
        for order in parcel.orders:
            if late:
                answer = Answer(order.ticket, "unavailable", b"It waited too long. Send it again.")
            elif order.command is None:
                answer = Answer(order.ticket, "", b"")
            else:
                answer = self._answer(order, order.command)
            answers.append(answer)
            if order.command is not None:
                self.outcomes.append((order, answer))

    def bury(self, reason: str, content: bytes, gateway: str = "", ticket: int = 0) -> None:
        """Files a dead letter, and tells its sender if there is a known one."""
        log.error("dead letter", reason=reason)
        self._writes.dead_letters.append(dead_letters.encode(self._now, reason, content))
        if gateway:
            self._answers[gateway].append(_internal(ticket))

    def writes(self) -> Writes:
        messages = self._writes.messages
        for gateway, answers in self._answers.items():
            messages.append((keys.replies_channel(gateway), queue.encode(answers)))
        if self._moves.games:
            messages.append((keys.MOVES_CHANNEL, signals.encode(self._moves)))
        return self._writes

    def _answer(self, order: QueuedCommand, command: Command) -> Answer:
        table = self._tables.get(order.game)
        if table is None or table.damage:
            reason = table.damage if table else "The game belongs to no such partition."
            self.bury(reason, queue.encode(order))
            return _internal(order.ticket)
        version = len(table.game.history)
        try:
            return self._carry_out(table, order, command)
        except Refusal as refusal:
            return Answer(order.ticket, refusal.code, refusal.detail.encode())
        except Exception as error:
            log.exception("command failed", command=ids.command_id(order.idempotency_hash))
            table.game = fold(order.game, table.game.history[:version])
            self.bury(f"{type(error).__name__}: {error}", queue.encode(order))
            return _internal(order.ticket)

    def _carry_out(self, table: Table, order: QueuedCommand, command: Command) -> Answer:
        game, key = table.game, order.idempotency_hash[: ids.KEY_HASH_BYTES]
        if key in table.handled:
            return _repeat(table, order, *table.handled[key])

        context = Context(order.player, self._now, table.seed, order.idempotency_hash)
        seed = table.seed
        if isinstance(command, Start):
            if game.history:
                raise ValueError("The game has already begun.")
            seed = context.seed = secrets.token_bytes(dice.SEED_BYTES)
            if command.opponents:
                scope = ids.challenge_scope([order.player, *command.opponents])
                context.open_challenges = self._challenges[scope]
        elif isinstance(command, Reseed):
            seed = secrets.token_bytes(dice.SEED_BYTES)
            context.next_commitment = dice.commitment(seed)
        events = decide(game, command, context)
        counted = counts_toward_limit(game)
        for event in events:
            evolve(game, event)
        answer = Answer(order.ticket, "", _to_json(view(game)))

        # Nothing below can fail, so a command adds all of its writes or none.
        if events:
            self._moves.games.append(game.id)
            for event in events:
                self._writes.streams.append(table.stream)
                self._writes.entries.append(history.encode(event))
            if type(events[-1]) not in _WITHIN_A_TURN:
                answer.milestone = self._log_lifecycle(game, events, key)
                self._keep_books(table, seed, counted)
        elif order.keyed and table.no_op_keys < MAX_IDLE_MARKS:
            # It changed nothing now; sent again later, it must still change nothing.
            table.no_op_keys += 1
            self._writes.fields[keys.no_op_keys(game.id), order.idempotency_hash] = (
                b"%d" % game.version
            )
        else:
            return answer
        table.handled[key] = (order.idempotency_hash, len(game.history))
        return answer

    def _log_lifecycle(self, game: Game, events: list[Event], command: bytes) -> bool:
        self._moves.turns.append((game.id, game.players))
        self._moves.finished |= game.status == "finished"
        terms = (game.history[0].at, game.rules.id, game.players, game.practice)
        for version, event in enumerate(events, game.version - len(events) + 1):
            if isinstance(event, Lifecycle):
                entry = LogEntry(game.id, version, command, *terms, event)
                self._writes.streams.append(self._home.log)
                self._writes.entries.append(history.encode(entry))
        return type(events[-1]) in LIFECYCLE

    def _keep_books(self, table: Table, seed: bytes, counted: bool) -> None:
        game, fields = table.game, self._writes.fields
        live_seed = b"" if game.ended else seed
        if live_seed != table.seed:
            fields[self._home.seeds, game.id] = table.seed = live_seed
        if change := counts_toward_limit(game) - counted:
            scope = ids.challenge_scope(game.players)
            count = self._challenges[scope] = max(0, self._challenges[scope] + change)
            fields[self._home.challenges, scope] = b"%d" % count if count else b""


def _repeat(table: Table, order: QueuedCommand, mark: bytes, version: int) -> Answer:
    if mark != order.idempotency_hash:
        raise Refusal(
            "idempotency_key_reused", "This key was used for another command. Use a new key."
        )
    return Answer(order.ticket, "", _to_json(view(fold(order.game, table.game.history[:version]))))


def _internal(ticket: int) -> Answer:
    return Answer(ticket, "internal", b"The command could not be handled, and was not applied.")
