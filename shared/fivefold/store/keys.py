"""The keys and channels that belong to no feature. Each feature names its own.

Keys that one script touches share a hash tag, so they share a Cluster slot.
"""

META = "fivefold:{meta}:store"
MISSED = "fivefold:{meta}:missed"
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


def invitation(invitation_id: str) -> str:
    return f"fivefold:{{{invitation_id}}}:invitation"


def captcha(captcha_id: str) -> str:
    return f"fivefold:{{{captcha_id}}}:captcha"


def rate(limit: str, who: str) -> str:
    return f"fivefold:{{rate}}:{limit}:{who}"


# Projections

GENERATIONS = "fivefold:{r}:generations"
SWITCHING = "fivefold:{r}:switching"
GENERATION_PREFIX = "fivefold:{r}:g:"


class Generation:
    """One whole set of projections. A board's name is `RULES/PERIOD`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.prefix = f"{GENERATION_PREFIX}{name}:"
        self.checkpoints = f"{self.prefix}checkpoints"
        self.hidden = f"{self.prefix}hidden"
        self.boards = f"{self.prefix}boards"

    def board(self, name: str) -> str:
        return f"{self.prefix}board:{name}"

    def best(self, name: str) -> str:
        return f"{self.prefix}best:{name}"

    def stats(self, player: str) -> str:
        return f"{self.prefix}stats:{player}"

    def rivals(self, player: str) -> str:
        return f"{self.prefix}rivals:{player}"

    def record(self, player: str) -> str:
        return f"{self.prefix}record:{player}"

    def active(self, player: str) -> str:
        return f"{self.prefix}active:{player}"

    def ended(self, player: str) -> str:
        return f"{self.prefix}ended:{player}"

    def inbox(self, player: str) -> str:
        return f"{self.prefix}inbox:{player}"


# Channels

BOARDS_CHANNEL = "fivefold:boards"
EVERYTHING = b"*"
LISTS_CHANNEL = "fivefold:lists"


def replies_channel(sender: str) -> str:
    return f"fivefold:replies:{sender}"
