"""Games, voids, bans and erasures in any mix: live projections, a rebuild and a count agree."""

import random
from collections import Counter
from contextlib import suppress

import pytest

from fivefold.api.problems import Refusal
from fivefold.engine import projections
from fivefold.engine.commit import Conflict
from fivefold.features.boards.rows import BOARDS
from fivefold.features.changes import Changes, Overtaken
from fivefold.features.moderation import game_search, moderation, record, standings
from fivefold.features.moderation.actions import Act
from fivefold.features.players.profiles import read_rivals
from tests.support.games import Dealer

ACT = Act("Mira", "command", "A test")
MONTHS = ("2199-01", "2199-02")


def counted(games, void, unrated, hidden, players):
    """The boards, the statistics and the rivals, straight from the games.

    `void` has the game and the player of each seat that counts toward nothing.
    """
    cards = sorted(
        (-total, game["at"], game["id"], player)
        for game in games
        for player, total in game["totals"].items()
        if (game["id"], player) not in void
    )
    boards, stats, rivals = {}, {}, {}
    for period in (*MONTHS, "all-time"):
        best = {}
        for total, at, _, player in cards:
            if period in ("all-time", at[:7]):
                best.setdefault(player, -total)
        boards[period] = [row for row in best.items() if row[0] not in hidden]
    duels = [game for game in games if game["id"] not in unrated and len(game["totals"]) == 2]
    for player in players:
        totals = [-total for total, _, _, whose in cards if whose == player]
        tally = Counter()
        for game in (game for game in duels if player in game["totals"]):
            [(rival, theirs)] = [one for one in game["totals"].items() if one[0] != player]
            mine = game["totals"][player]
            if (game["id"], player) not in void and (
                mine >= theirs or (game["id"], rival) not in void
            ):
                tally[rival, (mine <= theirs) + (mine < theirs)] += 1
        rivals[player] = {rival: [tally[rival, n] for n in range(3)] for rival, _ in tally}
        results = [sum(one[n] for one in rivals[player].values()) for n in range(3)]
        stats[player] = (len(totals), max(totals, default=None), *results)
    return boards, stats, rivals


def projected(dealer, players):
    boards = {period: dealer.board(f"general/{period}") for period in (*MONTHS, "all-time")}
    found = {player: dealer.stats(player) for player in players}
    stats = {p: (one.games, one.best, one.wins, one.ties, one.losses) for p, one in found.items()}
    return boards, stats, {p: dealer.run(read_rivals(dealer.store, p, "", 100)) for p in players}


@pytest.mark.parametrize(("seed", "archived"), [(1, False), (2, True), (3, True)])
def test_live_rebuilt_and_counted_projections_agree(
    redis_url, operator, tmp_path, seed, archived, new_site
):
    chance, archive = random.Random(seed), f"sqlite:{tmp_path}/archive.db" if archived else "off"
    flags = ("--archive-url", archive)
    with Dealer(redis_url, partitions=3, archive_url=archive) as dealer:
        site = new_site("--redis-url", redis_url, *flags, "--archive-after", 9999, only=["ranking"])
        store, players = dealer.store, [dealer.player(f"Player {letter}") for letter in "abcde"]
        games, voided, unrated, banned, erased = [], set(), set(), set(), set()
        disqualified = set()
        for step in range(90):
            kind = chance.choices(
                ["play", "void", "unvoid", "unrate", "seat", "ban", "unban", "erase", "move"],
                [10, 3, 2, 1, 7, 1, 1, 0.2, archived],
            )[0]
            if kind == "play" or not games:
                seated = chance.sample(players, chance.choice([1, 2]))
                totals = [chance.randint(18, 23) for _ in seated]
                at = f"{chance.choice(MONTHS)}-10T12:{step // 60:02}:{step % 60:02}Z"
                game = dealer.play(*seated, totals=totals, at=at).id
                games.append(
                    {"id": game, "at": at, "totals": dict(zip(seated, totals, strict=True))}
                )
            elif kind == "move":
                # The site's own archiver may get there first.
                with suppress(Conflict):
                    dealer.archive()
            elif kind == "seat":
                game = chance.choice(games)
                seat = game["id"], chance.choice(list(game["totals"]))
                kind = "unvoid" if seat in disqualified else "void"
                dealer.run(standings.change(store, ACT, kind, *seat))
                disqualified ^= {seat}
            elif kind in ("void", "unvoid", "unrate"):
                among = [game["id"] for game in games]
                if kind == "unvoid" and voided:
                    among = [game for game in among if game in voided]
                dealer.run(standings.change(store, ACT, kind, game := chance.choice(among)))
                {"void": voided.add, "unvoid": voided.discard, "unrate": unrated.add}[kind](game)
                disqualified -= {(game, player) for player in players if kind == "unvoid"}
            else:
                with suppress(Refusal):
                    dealer.run(
                        getattr(moderation, kind)(store, ACT, player := chance.choice(players))
                    )
                    {"ban": banned.add, "unban": banned.discard, "erase": erased.add}[kind](player)
        assert voided
        assert disqualified

        site.settle()
        void = disqualified | {(game, player) for game in voided for player in players}
        expected = counted(games, void, unrated, banned | erased, players)
        assert projected(dealer, players) == expected
        assert operator("audit", *flags)["ok"]
        dealer.project()
        assert projected(dealer, players) == expected
        assert operator("audit", *flags)["ok"]


def test_an_overtaken_correction_holds_the_other_logs_until_it_is_written(dealer):
    dealer.play(dealer.player())
    dealer.project()
    store, log = dealer.store, record.LOG.name
    live, places = dealer.run(projections.locate(store, BOARDS, ["0", log]))

    def write(log, **standing_still):
        changes = Changes(live, "UTC")
        changes.standing_still = standing_still
        dealer.run(changes.write(store, log, places[log], places[log]))

    with pytest.raises(Overtaken):
        write(log, **{"0": places["0"] + 1})
    assert dealer.ask("PERSIST", BOARDS.pause)
    with pytest.raises(Conflict, match="correction"):
        write("0")
    write(log, **{"0": places["0"]})
    write("0")


def test_a_search_of_the_whole_site_pages_through_every_game_once(dealer, monkeypatch):
    monkeypatch.setattr(game_search, "_MOST_LOOKED_AT", 10)
    player, begun = dealer.player(), []
    for number in range(90):
        dealer.now = f"2020-01-01T00:00:{number // 15:02}Z"
        begun.append((number // 15, dealer.start(player)))

    async def find(**terms):
        found, cursor = [], ""
        while cursor is not None:
            page = await game_search.find(dealer.store, game_search.Search(**terms), cursor, 7)
            found, cursor = found + [game.id for game in page.items], page.next
        return found

    newest = [game for _, game in sorted(begun, reverse=True)]
    start = 1577836800_000
    assert dealer.run(find()) == newest
    assert dealer.run(find(since=start + 1000, until=start + 4000)) == newest[30:75]
