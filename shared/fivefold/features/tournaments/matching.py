"""The cheapest way to pair a field in which no two meet twice."""

from collections.abc import Callable

from fivefold.features.tournaments.scores import Score

Round = list[tuple[Score, ...]]
"""Two players for each game, and one for a bye."""

WORST_COST = 10**9


def cheapest(
    field: list[Score], cost: Callable[[tuple[Score, ...]], int], most_byes: int, reach: int
) -> Round:
    """Finds the cheapest pairing of players within reach of each other, or none if it cannot."""
    # It brings NumPy, which a site without tournaments need not load.
    import rustworkx

    graph: rustworkx.PyGraph[Score | None, int] = rustworkx.PyGraph()
    graph.add_nodes_from([*field, *[None] * (len(field) % 2)])
    for place, one in enumerate(field):
        opponents = dict(one.met)
        for later, other in enumerate(field[place + 1 : place + 1 + reach], place + 1):
            if other.player not in opponents:
                graph.add_edge(place, later, WORST_COST - cost((one, other)))
        if len(field) % 2 and one.byes <= most_byes:
            graph.add_edge(place, len(field), WORST_COST - cost((one,)))
    edges = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    pairs = sorted(map(sorted, edges)) if 2 * len(edges) >= len(field) else []
    return [tuple(field[place] for place in pair if place < len(field)) for pair in pairs]
