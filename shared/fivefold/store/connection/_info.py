"""Reads a server's replies to INFO."""

from typing import NamedTuple

from fivefold.store.connection._address import Node

_SILENT_SECONDS = 2


class Replica(NamedTuple):
    """A replica that is connected to its primary."""

    node: Node
    syncing: bool
    """It is still taking its first copy."""
    silent: bool

    @property
    def confirms(self) -> bool:
        return not (self.syncing or self.silent)


def info_in(reply: object) -> dict[str, str]:
    """The fields of the reply. A refusal has none."""
    lines = reply.decode("latin-1").splitlines() if isinstance(reply, bytes) else []
    return dict(line.partition(":")[::2] for line in lines)


def replicas_in(info: dict[str, str]) -> list[Replica]:
    found = []
    for name, text in info.items():
        if not name.removeprefix("slave").isdecimal():
            continue
        fields = dict(field.partition("=")[::2] for field in text.split(","))
        # A tool that only taps the stream, such as redis-cli, listens on no port.
        if port := int(fields.get("port", 0)):
            # A replica counts as online while it still loads its copy, but confirms nothing.
            loading = fields.get("offset") == "0" != info.get("master_repl_offset")
            syncing = loading or fields.get("state") != "online"
            silent = int(fields.get("lag", 0)) > _SILENT_SECONDS
            found.append(Replica((fields.get("ip", ""), port), syncing, silent))
    return found
