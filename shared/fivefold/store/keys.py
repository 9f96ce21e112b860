"""The keys and channels that belong to no feature. Each feature names its own.

Keys that one script touches share a hash tag, so they share a Cluster slot.
"""

META = "fivefold:{meta}:store"
MISSED = "fivefold:{meta}:missed"
STOPPED = "fivefold:{meta}:stopped"
UPGRADE_TURN = "fivefold:{meta}:upgrade"


def leases(service: str) -> str:
    return f"fivefold:{{meta}}:crew:{service}"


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
