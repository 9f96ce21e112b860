"""The keys of accounts, which share one slot."""

ACCOUNTS = "fivefold:{a}:accounts"
ACCOUNT_LOG = "fivefold:{a}:log"
LEAVING = "fivefold:{a}:leaving"
PLAYER_INDEX = "fivefold:{a}:index"
INDEXED_PLAYERS = "fivefold:{a}:indexed"
BAN_ENDS = "fivefold:{a}:ban-ends"
REMINDERS = "fivefold:{a}:reminders"
"""The players who have asked for them, scored by when their games are next looked at."""
ACTIONS = "fivefold:{a}:actions"
"""The operators' record. It is here so that a change to an account and its entry are one step."""
ACCOUNT_KEYS = (
    *(ACCOUNTS, ACCOUNT_LOG, LEAVING, PLAYER_INDEX, INDEXED_PLAYERS),
    *(BAN_ENDS, REMINDERS, ACTIONS),
)

ACCOUNTS_CHANNEL = "fivefold:accounts"
"""A signal on it is the id of a player whose account has changed."""
PRESENCE_CHANNEL = "fivefold:presence"
"""A signal on it is `?` and a player's id, or `!` and the id from a gateway that serves them."""
