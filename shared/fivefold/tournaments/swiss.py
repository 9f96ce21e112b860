"""Equal scores meet, no pair meets twice, and nobody has a second bye while another could.

Pairing each round by score can leave a later one with no legal pairing, but not within half as many
rounds as players. A longer tournament takes the best of the rounds of a round robin instead.
"""

from collections.abc import Iterator
from itertools import groupby

from fivefold.tournaments import round_robin
from fivefold.tournaments.scores import Score, scores_of, seated
from fivefold.tournaments.state import Pairs, Tournament

MOST_PLAYERS = 1024
_NEIGHBOURS = 24
_WORST_COST = 10**9


def rounds_for(players: int, asked: int | None) -> int:
    return min(asked or (players - 1).bit_length(), round_robin.rounds_for(players))


def next_round(tournament: Tournament) -> Pairs:
    """Empty if those who are left cannot all be paired."""
    scores = scores_of(tournament)
    field = sorted((scores[one] for one in tournament.staying), key=lambda one: -one.points)
    is_long = tournament.planned_rounds > len(tournament.players) // 2
    scheduled = _from_schedule(list(tournament.players), field) if is_long else []
    pairs = min(scheduled, key=lambda pairs: _total_cost(pairs, field), default=None)
    pairs = pairs or _by_score(field, len(tournament.rounds))
    pairs.sort(key=lambda pair: (-len(pair), -sum(one.points for one in pair)))
    return seated([tuple(one.player for one in pair) for pair in pairs], scores)


_Round = list[tuple[Score, ...]]


def _from_schedule(players: list[str], field: list[Score]) -> Iterator[_Round]:
    by_player, fewest_byes = {one.player: one for one in field}, min(one.byes for one in field)
    for number in range(round_robin.rounds_for(len(players))):
        pairs: _Round = []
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


def _by_score(field: list[Score], played: int) -> _Round:
    """Most of a large group is paired off at once, which leaves the matching little to do."""
    easy: _Round = []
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
        if pairs := _matched(rest, byes, _NEIGHBOURS):
            return easy + pairs
        if pairs := _matched(field, byes, len(field)):
            return pairs
    return []


def _matched(field: list[Score], most_byes: int, reach: int) -> _Round:
    """The cheapest pairing of all, among those who stand within reach of each other."""
    # It brings NumPy, which a site without tournaments need not load.
    import rustworkx

    graph: rustworkx.PyGraph[Score | None, int] = rustworkx.PyGraph()
    graph.add_nodes_from([*field, *[None] * (len(field) % 2)])
    for place, one in enumerate(field):
        for later, other in enumerate(field[place + 1 : place + 1 + reach], place + 1):
            if _may_meet(one, other):
                graph.add_edge(place, later, _WORST_COST - _cost((one, other), field))
        if len(field) % 2 and one.byes <= most_byes:
            graph.add_edge(place, len(field), _WORST_COST - _cost((one,), field))
    edges = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    pairs = sorted(map(sorted, edges)) if 2 * len(edges) >= len(field) else []
    return [tuple(field[place] for place in pair if place < len(field)) for pair in pairs]


def _may_meet(one: Score, other: Score) -> bool:
    return all(opponent != other.player for opponent, _ in one.met)


def _total_cost(pairs: _Round, field: list[Score]) -> int:
    return sum(_cost(pair, field) for pair in pairs)


def _cost(pair: tuple[Score, ...], field: list[Score]) -> int:
    """A gap in points counts far more than two claims to the same throw. A bye is the last's."""
    one, other = pair if len(pair) == 2 else (pair[0], field[-1])
    return int(2 * (one.points - other.points)) ** 2 * 10_000 + max(0, one.lead * other.lead) * (
        len(pair) - 1
    )
