"""Equal scores meet, no pair meets twice, and a bye goes to the lowest who has had none.

Pairing each round by score can leave a later one with no legal pairing, but not within half as many
rounds as players. A longer tournament takes the best of the rounds of a round robin instead.
"""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

from fivefold.features.tournaments import foresight, round_robin, tie_breaks
from fivefold.features.tournaments.matching import Round, cheapest
from fivefold.features.tournaments.scores import Score, scores_of, seated
from fivefold.features.tournaments.state import Pairs, Tournament

MOST_PLAYERS = 1024
_NEIGHBOURS = 24
_QUICK_GAMES = 2500


def rounds_for(players: int, asked: int | None) -> int:
    return min(asked or (players - 1).bit_length(), round_robin.rounds_for(players))


def next_round(tournament: Tournament) -> Pairs:
    """Returns the next round's pairs, or none if those who are left cannot all be paired."""
    lowest_first = [one for one in tie_breaks.ranked(tournament) if tournament.players[one.player]]
    lowest_first.reverse()
    bye_queue = [one.player for one in sorted(lowest_first, key=lambda one: one.byes)]
    return best_round(tournament, bye_queue=bye_queue, is_long=_is_long(tournament))


def best_round(tournament: Tournament, bye_queue: list[str], is_long: bool) -> Pairs:
    """Gives the bye to the first in the queue who can take it, and pairs the nearest scores."""
    scores, played = scores_of(tournament), len(tournament.rounds)
    field = sorted((scores[one] for one in tournament.staying), key=lambda one: -one.points)

    def cost(pairs: Round) -> tuple[int, int]:
        byes = [pair[0].player for pair in pairs if len(pair) == 1 and bye_queue]
        return sum(map(bye_queue.index, byes)), sum(_cost(pair, field) for pair in pairs)

    scheduled = _from_schedule(list(tournament.players), field) if is_long else []
    choices = sorted(scheduled, key=cost)[:2] or [_around_a_bye(field, played, bye_queue)]
    pairs = choices[0]
    if pairs and is_long and _needs_foresight(tournament):
        choices = sorted(choices + foresight.by_lot(field, played), key=cost)
        pairs = foresight.longest_lasting(choices, played, tournament.planned_rounds)
    pairs.sort(key=lambda pair: (-len(pair), -sum(one.points for one in pair)))
    return seated([tuple(one.player for one in pair) for pair in pairs], scores)


def is_slow(tournament: Tournament) -> bool:
    """Whether pairing its next round may take more than a few hundredths of a second."""
    looks_ahead = _is_long(tournament) and _needs_foresight(tournament)
    return looks_ahead or len(tournament.results) > _QUICK_GAMES


def _is_long(tournament: Tournament) -> bool:
    """The bye counts as a player."""
    return tournament.planned_rounds > (len(tournament.players) + 1) // 2


def _needs_foresight(tournament: Tournament) -> bool:
    has_leavers = not all(tournament.players.values())
    is_small = len(tournament.staying) <= foresight.MOST_PLAYERS
    return has_leavers and is_small


def _from_schedule(players: list[str], field: list[Score]) -> Iterator[Round]:
    by_player, fewest_byes = {one.player: one for one in field}, min(one.byes for one in field)
    for number in range(round_robin.rounds_for(len(players))):
        pairs: Round = []
        free: list[Score] = []
        for pair in round_robin.scheduled(players, number):
            staying = tuple(by_player[one] for one in pair if one in by_player)
            if len(staying) == 2 and _may_meet(*staying):
                pairs.append(staying)
            else:
                free += staying
        if not free:
            yield pairs
        elif free[0].byes == fewest_byes if len(free) == 1 else len(free) == 2 and _may_meet(*free):
            yield [*pairs, tuple(free)]


def _around_a_bye(field: list[Score], played: int, bye_queue: list[str]) -> Round:
    if len(field) % 2 == 0 or not bye_queue:
        return _by_score(field, played)
    for player in bye_queue:
        if pairs := _by_score([one for one in field if one.player != player], played):
            return [*pairs, tuple(one for one in field if one.player == player)]
    return []


def _by_score(field: list[Score], played: int) -> Round:
    """Most of a large group is paired off at once, which leaves the matching little to do."""
    easy: Round = []
    rest: list[Score] = []
    for _, same in groupby(field, key=lambda one: one.points):
        group = sorted(same, key=lambda one: one.lead)
        # With this many, all in a group can be paired within it, whoever they have met.
        while len(group) > 2 * played + 8:
            one = group.pop()
            other = next(n for n, other in enumerate(group) if _may_meet(one, other))
            easy.append((one, group.pop(other)))
        rest += group
    for byes in sorted({one.byes for one in field}):
        if pairs := cheapest(rest, partial(_cost, field=rest), byes, _NEIGHBOURS):
            return easy + pairs
        if pairs := cheapest(field, partial(_cost, field=field), byes, len(field)):
            return pairs
    return []


def _may_meet(one: Score, other: Score) -> bool:
    return all(opponent != other.player for opponent, _ in one.met)


def _cost(pair: tuple[Score, ...], field: list[Score]) -> int:
    """A gap in points counts far more than two claims to the same throw. A bye is the last's."""
    one, other = pair if len(pair) == 2 else (pair[0], field[-1])
    clash = max(0, one.lead * other.lead) if len(pair) == 2 else 0
    return int(2 * (one.points - other.points)) ** 2 * 10_000 + clash
