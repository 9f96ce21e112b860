"""The winner goes on. The top seeds get the byes, and meet each other as late as can be."""

from collections.abc import Container

from fivefold.batches import batched
from fivefold.features.tournaments.scores import scores_of, seated
from fivefold.features.tournaments.state import Pairs, Tournament

MOST_PLAYERS = 1024


def rounds_for(players: int, _asked: int | None = None) -> int:
    return (players - 1).bit_length()


def next_round(tournament: Tournament) -> Pairs:
    slots, going_on = _bracket(list(tournament.players)), set(contenders(tournament))
    # A game of this round is between the two who are left of this many slots.
    width = 2 ** (len(tournament.rounds) + 1)
    pairs: Pairs = [tuple(one for one in part if one in going_on) for part in batched(slots, width)]
    return seated([pair for pair in pairs if pair], scores_of(tournament))


def contenders(tournament: Tournament, unless_by: Container[str] = ()) -> list[str]:
    """Returns the players who have neither left nor lost, unless it was to one of those given."""
    beaten = {
        player
        for pairings in tournament.rounds
        for players, game in pairings
        if (result := tournament.results.get(game or "")) and result.winner
        for player in players
        if player != result.winner and result.winner not in unless_by
    }
    return [player for player in tournament.staying if player not in beaten]


def _bracket(seeds: list[str]) -> list[str]:
    """Lays out the seeds from top to bottom, with empty slots up to a power of two."""
    places = [0]
    while len(places) < len(seeds):
        places = [one for place in places for one in (place, 2 * len(places) - 1 - place)]
    return [seeds[place] if place < len(seeds) else "" for place in places]
