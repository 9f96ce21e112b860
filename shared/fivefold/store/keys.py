"""The keys and channels that belong to no feature. Each feature names its own.

Keys that one script touches share a hash tag, so they share a Cluster slot.
"""

import string

META = "fivefold:{meta}:store"
CLOCK = "fivefold:{meta}:clock"
MISSED = "fivefold:{meta}:missed"
STOPPED = "fivefold:{meta}:stopped"
TICKET = "fivefold:{meta}:ticket"
REPLICAS = "fivefold:{meta}:replicas"
ANCHORS = "fivefold:{meta}:anchors"
MIGRATION_LOCK = "fivefold:{meta}:migrating"
PATTERNS = ("fivefold:{meta}:*", "fivefold:{rate}:*", "*}:captcha", "*}:anchor", "*}:barrier")
"""All the keys that this module names."""


def leases(service: str) -> str:
    return f"fivefold:{{meta}}:crew:{service}"


def reports(service: str) -> str:
    return f"fivefold:{{meta}}:reports:{service}"


def partition_tags(partitions: int) -> list[str]:
    """Every hash tag that a partition can have: one letter, or `p` and a number."""
    return [*string.ascii_lowercase, *(f"p{number}" for number in range(partitions))]


def tagged(tag: str, name: str) -> str:
    return f"fivefold:{{{tag}}}:{name}"


def tag_of(key: str) -> str:
    return key.partition("{")[2].partition("}")[0]


def anchor(tag: str) -> str:
    return tagged(tag, "anchor")


def archived(key: str) -> str:
    """For the key's partition: how much of its `log`, and how many `streams`, have left Redis."""
    return beside(key, "archived")


def beside(key: str, name: str) -> str:
    """Another key in the same slot."""
    return f"{key.partition('}')[0]}}}:{name}"


def barrier(key: str) -> str:
    """Written only to give WAIT something to wait for."""
    return beside(key, "barrier")


def absent(key: str) -> str:
    """Never written. Naming it makes a Cluster refuse a whole script while its slot is moving."""
    return beside(key, "absent")


# Keys that expire


def captcha(captcha_id: str) -> str:
    return f"fivefold:{{{captcha_id}}}:captcha"


def rate(limit: str, who: str) -> str:
    return f"fivefold:{{rate}}:{limit}:{who}"


# Channels


def replies_channel(sender: str) -> str:
    return f"fivefold:replies:{sender}"
