"""Unpacks a command stream's entries, saving what can be saved of a broken one."""

from typing import NamedTuple

import msgspec
from msgspec import Raw

from fivefold.eventstore import queue
from fivefold.eventstore.queue import CommandBatch, QueuedCommand
from fivefold.games.history import Entry

_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class Broken(NamedTuple):
    reason: str
    content: bytes
    gateway: str = ""
    ticket: int = 0


class _Ticket(msgspec.Struct, array_like=True):
    ticket: int


def unpack(entries: list[Entry]) -> tuple[list[CommandBatch], list[Broken]]:
    parcels: list[CommandBatch] = []
    broken: list[Broken] = []
    for _, fields in entries:
        try:
            parcels.append(queue.decode_parcel(fields[-1]))
        except _UNREADABLE:
            parcels += _salvage(fields[-1], broken)
    return parcels, broken


def _salvage(content: bytes, broken: list[Broken]) -> list[CommandBatch]:
    """A newer gateway may send a command that this worker does not know, among others it does."""
    try:
        gateway, deadline, raws = msgspec.msgpack.decode(content, type=tuple[str, int, list[Raw]])
        tickets = [msgspec.msgpack.decode(raw, type=_Ticket).ticket for raw in raws]
    except _UNREADABLE as error:
        broken.append(Broken(f"Not a parcel of commands: {error}", content))
        return []
    orders = []
    for ticket, raw in zip(tickets, raws, strict=True):
        try:
            orders.append(msgspec.msgpack.decode(raw, type=QueuedCommand))
        except _UNREADABLE as error:
            broken.append(Broken(f"Not a command: {error}", bytes(raw), gateway, ticket))
    return [CommandBatch(gateway, deadline, orders)]
