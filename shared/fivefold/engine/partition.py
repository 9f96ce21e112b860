"""A partition: aggregates of one kind that share a queue, a log, a Cluster slot and a writer."""

from zlib import crc32

_BUCKETS = 256
"""Redis packs a small hash into about a third of the room, so large ones are split."""


class Partition:
    def __init__(self, name: str, tag: str, aggregate: str) -> None:
        self.name = name
        self.number = int(name) if name.isdecimal() else None
        self.tag = tag
        self.prefix = f"fivefold:{{{tag}}}:"
        self.commands = self.key("commands")
        self.cursor = self.key("cursor")
        self.log = self.key("log")
        self.schedule = self.key("schedule")
        self.checkpoints = self.key("checkpoints")
        self.dead_letters = self.key("dead")
        self.mailbox = self.key("mailbox")
        self.archived = self.key("archived")
        self.archived_ids = self.key("archived-ids")
        self._stream_prefix = self.key(f"{aggregate}:")

    @property
    def keys(self) -> list[str]:
        """Patterns for all that the engine keeps in it."""
        named = [self.commands, self.cursor, self.log, self.schedule, self.checkpoints]
        named += [self.dead_letters, self.mailbox, self.archived, self.archived_ids]
        return [*named, self.stream("*"), self.no_op_keys("*"), self.key("asleep:*")]

    def key(self, name: str) -> str:
        return self.prefix + name

    def stream(self, aggregate_id: str) -> str:
        return self._stream_prefix + aggregate_id

    def no_op_keys(self, aggregate_id: str) -> str:
        return self.key(f"idle:{aggregate_id}")

    def marks(self, aggregate_id: str) -> str:
        """The hash that has the aggregate's mark while it sleeps."""
        return self.bucket("asleep", aggregate_id)

    def bucket(self, name: str, field: str) -> str:
        """The part of a split hash that has this field. This is a storage contract."""
        return self.key(f"{name}:{crc32(field.encode()) % _BUCKETS}")

    def buckets(self, name: str) -> list[str]:
        return [self.key(f"{name}:{number}") for number in range(_BUCKETS)]
