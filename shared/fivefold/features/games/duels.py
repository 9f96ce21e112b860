"""The terms of a start, and the duels that the server starts for another feature."""

from collections.abc import Awaitable, Mapping

import structlog
from msgspec.structs import replace

from fivefold.api.problems import Refusal
from fivefold.engine.sender import Sender, is_retryable
from fivefold.features.games import keys
from fivefold.features.games.commands import Open, Start, StartDuel, with_terms
from fivefold.features.games.events import ChallengeSent, PlayersPaired, Terms
from fivefold.features.games.history import read_events
from fivefold.features.games.rated import is_between_two_people
from fivefold.features.players import accounts
from fivefold.features.players.account import Account
from fivefold.features.rule_sets import catalogue
from fivefold.rules import RULES
from fivefold.store.errors import Damaged
from fivefold.store.opening import Store

log = structlog.get_logger()


async def with_scoring(store: Store, rules: str, terms: Terms) -> Terms:
    """Adds the scoring of a set that is not shipped. Raises `Refusal` if there is no such set."""
    if rules in RULES:
        return terms
    return replace(terms, scoring=(await catalogue.in_field(store, rules)).packed)


async def with_rated(
    store: Store, first: str, command: Start, terms: Terms, seated: Mapping[str, Account] = {}
) -> Open:
    """Adds the terms to a start. Only a public duel between registered players is rated.

    `seated` are the players' accounts, if the caller has read them.
    """
    players, terms = (first, *command.opponents), await with_scoring(store, command.rules, terms)
    is_wanted = not (terms.friendly or terms.private)
    if is_rated := is_wanted and is_between_two_people(players, command.practice):
        found = seated or await accounts.get_many(store, players)
        is_rated = sum(not (one.guest or one.erased) for one in found.values()) == len(players)
    return with_terms(command, replace(terms, rated=is_rated))


async def start(sender: Sender, game: str, first: str, duel: StartDuel, terms: Terms) -> bytes:
    """Starts a duel, and returns it as it began. A repeat keeps the terms of the first try."""
    command = await with_rated(sender.store, first, duel, terms)
    return await sender.ask(keys.partition_of(game), game, first, command, "start", hashed_as=duel)


async def started(game: str, starting: Awaitable[object]) -> None:
    try:
        await starting
    except Refusal as refusal:
        if is_retryable(refusal):
            raise
        # It would be refused for ever, and hold up every later duel.
        log.error("cannot start a duel", game=game, reason=str(refusal))


async def has_duel(
    store: Store,
    game: str,
    players: tuple[str, ...],
    rules: str,
    turn_seconds: int | None,
    *,
    practice: bool = False,
    auto_claim: bool = True,
    private: bool = False,
    friendly: bool = False,
) -> bool:
    """Whether the game exists, with these players in this order and on these terms."""
    try:
        [first, *_] = await read_events(store, game)
    except (Damaged, ValueError):
        return False
    if not isinstance(first, ChallengeSent | PlayersPaired):
        return False
    terms = first.terms or Terms("invitation")
    found = (first.players, first.rules, first.turn_seconds, first.practice, first.auto_claim)
    wanted = (players, rules, turn_seconds, practice, auto_claim)
    return found == wanted and (terms.private, terms.friendly) == (private, friendly)
