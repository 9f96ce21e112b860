"""The operators' keys, in the slot of the accounts and the record."""

OPERATORS = "fivefold:{a}:operators"
STANDINGS = "fivefold:{a}:standings"
UNRATING = "fivefold:{a}:unrating"
CLOSED_MONTHS = "fivefold:{a}:closed"
LEADS = "fivefold:{a}:leads"
WEBHOOKS = "fivefold:{a}:webhooks"
TOURNAMENT_NAMES = "fivefold:{a}:tournament-names"
SKIPPED = "fivefold:{a}:skipped"
"""The ids of the actions that `--skip` has left out, which no later `reapply` may do."""
ALL = (OPERATORS, STANDINGS, UNRATING, CLOSED_MONTHS, LEADS, WEBHOOKS, TOURNAMENT_NAMES, SKIPPED)
