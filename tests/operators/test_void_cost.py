"""A void changes a named board as a count of all games would, and replays only a few of them."""

import random

import pytest

from fivefold import declared
from fivefold.engine import streams
from fivefold.engine.subscription import ENTRIES_PER_BATCH
from fivefold.features.boards import named
from fivefold.features.boards.rows import BOARDS, TOP, TallyRow, read_rows
from fivefold.features.games import history
from fivefold.features.moderation import cheats, record, standings
from fivefold.features.moderation.actions import Act
from fivefold.features.players.profiles import PROFILES
from fivefold.plugins import Board
from fivefold_ops.audit.projections import check_projection
from fivefold_ranking.projector import Projector
from tests.support.games import Dealer

ACT = Act("Mira", "command", "A test")
MONTHS = ("2199-01", "2199-02")


class Live:
    """Projectors that take in their logs only when they are told to."""

    def __init__(self, dealer, projection):
        logs = declared.logs_of(dealer.store, projection)
        self.dealer, self.projection = dealer, projection
        self.projectors = {log: Projector(dealer.store, projection, log) for log in logs}
        self.places = {log: dealer.run(one.locate()) for log, one in self.projectors.items()}

    def catch_up(self, most=ENTRIES_PER_BATCH):
        store, run = self.dealer.store, self.dealer.run
        for log, projector in self.projectors.items():
            while entries := run(streams.read(store, log.stream, self.places[log], most)):
                run(projector.handle(self.places[log], entries))
                self.places[log] += len(entries)

    def rows(self, name):
        page = read_rows(self.dealer.store, self.projection, TallyRow, name, 100, TOP)
        return self.dealer.run(page).rows


def points(total, won):
    """Some games give no row, some tie, some count against, and an unrating changes some."""
    return None if total == 18 else total - 20 + 5 * won


@pytest.mark.parametrize(
    ("combine", "at_least"),
    [
        ("sum", 1),
        ("max", 1),
        ("mean", 3),
        *(
            pytest.param(*terms, marks=pytest.mark.slow)
            for terms in [("mean", 1), ("min", 1), ("min", 2), ("sum", 3)]
        ),
    ],
)
def test_a_corrected_board_equals_a_count(redis_url, tmp_path, combine, at_least):
    chance = random.Random(7)
    board = Board(
        "odd", lambda _, seat: points(seat.total, seat.result == "win"), combine, at_least=at_least
    )
    with Dealer(redis_url, partitions=2, archive_url=f"sqlite:{tmp_path}/archive.db") as dealer:
        live = Live(dealer, named.projection_of("odd", board))
        players, games, voided, unrated = [dealer.player() for _ in range(3)], {}, set(), set()
        disqualified = set()

        def counted(period):
            rows = {}
            for game, (month, at, totals) in games.items():
                for player, total in totals.items():
                    beaten = [other for other in totals.values() if other < total]
                    score = points(total, bool(beaten) and game not in unrated)
                    is_void = game in voided or (game, player) in disqualified
                    if score is not None and not is_void and period in (month, "all-time"):
                        rows.setdefault(player, []).append(TallyRow(score * 1000, at, game, player))
            shown = [combined(own) for own in rows.values() if len(own) >= at_least]
            return [(row.score / 1000, *row[1:]) for row in sorted(shown, key=rank)]

        def rank(row):
            return (row.score if combine == "min" else -row.score, *row[1:])

        def combined(own):
            if combine in ("max", "min"):
                return min(own, key=rank)
            total, parts = sum(one.score for one in own), len(own) if combine == "mean" else 1
            return max(own, key=lambda row: row.at)._replace(
                score=(2 * total + parts) // (2 * parts)
            )

        for step in range(150):
            kinds = ["play", "void", "unvoid", "unrate", "seat", "move"]
            [kind] = chance.choices(kinds, [4, 3, 2, 1, 5, 0.5]) if games else ["play"]
            if kind == "play":
                seated, month = chance.sample(players, chance.randint(1, 2)), chance.choice(MONTHS)
                totals = {player: chance.randint(18, 22) for player in seated}
                at = f"{month}-10T12:{step // 60:02}:{step % 60:02}Z"
                game = dealer.play(*seated, totals=list(totals.values()), at=at)
                games[game.id] = (month, game.history[-1].at, totals)
            elif kind == "move":
                dealer.archive()
            elif kind == "seat":
                seat = (game := chance.choice(list(games))), chance.choice(list(games[game][2]))
                kind = "unvoid" if seat in disqualified else "void"
                dealer.run(standings.change(dealer.store, ACT, kind, *seat))
                disqualified ^= {seat}
            else:
                game = chance.choice(list(games))
                dealer.run(standings.change(dealer.store, ACT, kind, game))
                {"void": voided.add, "unvoid": voided.discard, "unrate": unrated.add}[kind](game)
                disqualified -= {(game, player) for player in players if kind == "unvoid"}
            if chance.random() < 0.4:
                live.catch_up()
                for period in (*MONTHS, "all-time"):
                    shown = [(row.points, *row[1:]) for row in live.rows(f"odd/{period}")]
                    assert shown == counted(period), step

        live.catch_up()
        assert dealer.run(check_projection(dealer.store, live.projection))[0].kept == []
        dealer.ask(
            "DEL",
            dealer.live(live.projection).key("tally" if at_least > 1 else "best", "odd/all-time"),
        )
        assert dealer.run(check_projection(dealer.store, live.projection))[0].count


def test_the_work_follows_the_number_of_voids(dealer, monkeypatch):
    ann, scored, decoded = dealer.player(), [], []
    games = [dealer.play(ann, totals=[25 if n == 0 else 20]).id for n in range(30)]
    dealer.project()
    boards = [
        Board(combine, lambda game, _: scored.append(game.id) or 1, combine)
        for combine in ("sum", "max")
    ]
    projections = [BOARDS, PROFILES, *(named.projection_of(one.name, one) for one in boards)]
    lives = [Live(dealer, projection) for projection in projections]
    for live in lives:
        live.catch_up()
    decode = history.decode_log_entry
    monkeypatch.setattr(history, "decode_log_entry", lambda raw: decoded.append(raw) or decode(raw))

    scored.clear()
    dealer.run(standings.change(dealer.store, ACT, "void", games[10]))
    for live in lives:
        live.catch_up()
    assert (set(scored), decoded) == ({games[10]}, [])

    async def void_all():
        return [game async for game in cheats.void_games(dealer.store, ACT, ann, None, None)]

    assert dealer.run(void_all()) == [game for game in games[::-1] if game != games[10]]
    assert dealer.run(record.end(dealer.store)) == len(games)
    for live in lives:
        live.catch_up(most=1)
    assert len(scored) <= 3 * len(games)
    assert len(decoded) <= len(lives) * 2 * len(games)
    assert (lives[2].rows("sum/all-time"), dealer.board("general/all-time")) == ([], [])
