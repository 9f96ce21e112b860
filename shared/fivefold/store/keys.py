"""The name of every Redis key and channel.

Keys that one script touches share a hash tag, so they share a Cluster slot.
"""

from fivefold import ids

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


# A partition


class Partition:
    def __init__(self, number: int) -> None:
        prefix = f"fivefold:{{p{number}}}"
        self.cursor = f"{prefix}:cursor"
        self.commands = f"{prefix}:commands"
        self.log = f"{prefix}:log"
        self.seeds = f"{prefix}:seeds"
        self.challenges = f"{prefix}:challenges"
        self.dead_letters = f"{prefix}:dead"
        self.game_prefix = f"{prefix}:game:"
        self.idle_marks_prefix = f"{prefix}:idle:"


PARTITIONS = tuple(Partition(number) for number in range(ids.MAX_PARTITIONS))
ANY_GAME = "fivefold:{p*}:game:*"
ANY_OF_A_PARTITION = "fivefold:{p*}:*"


def game(game_id: str) -> str:
    return PARTITIONS[ids.partition_of(game_id)].game_prefix + game_id


def game_in(key: str) -> str:
    return key.partition(":game:")[2]


def no_op_keys(game_id: str) -> str:
    return PARTITIONS[ids.partition_of(game_id)].idle_marks_prefix + game_id


# Accounts

ACCOUNTS = "fivefold:{a}:accounts"
LOGINS = "fivefold:{a}:logins"
NAMES = "fivefold:{a}:names"
ACCOUNT_LOG = "fivefold:{a}:log"
LEAVING = "fivefold:{a}:leaving"
PLAYER_INDEX = "fivefold:{a}:index"
INDEXED_PLAYERS = "fivefold:{a}:indexed"
ACCOUNT_KEYS = (ACCOUNTS, LOGINS, NAMES, ACCOUNT_LOG, LEAVING, PLAYER_INDEX, INDEXED_PLAYERS)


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

MOVES_CHANNEL = "fivefold:moves"
BOARDS_CHANNEL = "fivefold:boards"
LISTS_CHANNEL = "fivefold:lists"
ACCOUNTS_CHANNEL = "fivefold:accounts"


def replies_channel(gateway: str) -> str:
    return f"fivefold:replies:{gateway}"
