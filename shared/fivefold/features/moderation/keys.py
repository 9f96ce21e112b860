"""The operators' keys, in the slot of the accounts and the record."""

OPERATORS = "fivefold:{a}:operators"
STANDINGS = "fivefold:{a}:standings"
UNRATING = "fivefold:{a}:unrating"
CLOSED_MONTHS = "fivefold:{a}:closed"
LEADS = "fivefold:{a}:leads"
WEBHOOKS = "fivefold:{a}:webhooks"
TOURNAMENT_NAMES = "fivefold:{a}:tournament-names"
ALL = (OPERATORS, STANDINGS, UNRATING, CLOSED_MONTHS, LEADS, WEBHOOKS, TOURNAMENT_NAMES)
