"""Whatever happens to a site and to its mirror, the two end up with the same boards."""

from collections import defaultdict
from contextlib import ExitStack
from copy import deepcopy
from pathlib import Path
from random import Random

import pytest

from fivefold.features.games.commands import Forfeit
from fivefold.features.moderation import moderation, standings
from fivefold.features.moderation.actions import Act
from tests.support.games import Dealer
from tests.support.players import Visitor, refused
from tests.support.processes import Service, fivefold_json
from tests.support.site import Site
from tests.support.waiting import until

ACT = Act("Olga", "command", "A test")
SERVICES = ("ranking", "gateway")


class League:
    """Does random things to a site. The days and totals are few, so that there are ties."""

    def __init__(self, random):
        self.random = random
        self.names, self.games = {}, {}
        """Every name that each player has had, and each game's players."""
        self.banned, self.erased = set(), set()

    def go_on(self, site, mirror, rounds):
        def kill_mirror():
            mirror.kill()
            mirror.start()

        def restart_gateway():
            with site.without("gateway"):
                self.void()

        kinds = [*[self.play] * 6, *[self.void] * 3, self.unvoid, self.give_up, self.ban]
        kinds += [self.unban, self.rename, self.erase, kill_mirror, restart_gateway]
        deck = self.random.sample(kinds * rounds, len(kinds) * rounds)
        with Dealer(site.redis_url) as self.dealer:
            for step in (self.play, *deck):
                while len(self.active) < 5:
                    name = self.new_name()
                    self.names[self.dealer.player(name)] = [name]
                step()
        del self.dealer

    @property
    def active(self):
        return [one for one in self.names if one not in self.banned | self.erased]

    def anybody(self):
        return self.random.choice([one for one in self.names if one not in self.erased])

    def new_name(self):
        return f"Person {self.random.randrange(10**8):08}"

    def act(self, change, *args):
        self.dealer.run(change(self.dealer.store, ACT, *args))

    def play(self):
        random = self.random
        players = random.sample(self.active, random.randint(1, 3))
        game = self.dealer.play(
            *players,
            totals=[random.randint(15, 20) for _ in players],
            at=f"2020-0{random.randint(1, 2)}-1{random.randint(0, 1)}T12:00:00Z",
            practice=random.random() < 0.15,
            rules=random.choice(["general", "yahtzee"]),
        )
        self.games[game.id] = players

    def give_up(self):
        player = self.random.choice(self.active)
        self.games[self.dealer.send(self.dealer.start(player), player, Forfeit()).id] = [player]

    def void(self, kind="void"):
        game, players = self.random.choice([*self.games.items()])
        self.act(standings.change, kind, game, self.random.choice([None, *players]))

    def unvoid(self):
        for _ in range(4):
            self.void("unvoid")

    def ban(self):
        self.banned.add(player := self.anybody())
        self.act(moderation.ban, player)

    def unban(self):
        if player := next((one for one in self.names if one in self.banned), None):
            self.banned.remove(player)
            self.act(moderation.unban, player)

    def rename(self):
        names = self.names[player := self.anybody()]
        names.append(self.new_name())
        self.act(moderation.rename, player, names[-1])

    def erase(self):
        self.erased.add(player := self.anybody())
        self.banned.discard(player)
        self.act(moderation.erase, player)


def boards_of_site(visitor):
    found = {}
    for rules in (one["id"] for one in visitor.read("/v1/rules")["items"]):
        for period in visitor.read(f"/v1/rankings/{rules}")["items"]:
            if rows := visitor.read(f"/v1/rankings/{rules}/{period}", limit=100)["items"]:
                found[rules, period] = [
                    (row["player"]["id"], row["player"]["name"], row["score"], row["game"])
                    for row in rows
                ]
    return found


def boards_of_mirror(database):
    best = defaultdict(dict)
    for rules, month, *row in database.sql(
        "SELECT rules, month, player, name, total, game FROM ranked_cards"
        " ORDER BY total DESC, finished_at, game, player"
    ):
        for period in (month, "all-time"):
            best[rules, period].setdefault(row[0], tuple(row))
    return {board: list(rows.values()) for board, rows in best.items()}


def check(site, league, mirror, database):
    def holds_an_erased_name():
        held = str(database.sql("SELECT * FROM players")).encode()
        if database.url.startswith("sqlite:"):
            path = Path(database.url.removeprefix("sqlite:"))
            held += b"".join(
                one.read_bytes() for one in (path, Path(f"{path}-wal")) if one.exists()
            )
        return any(name.encode() in held for one in league.erased for name in league.names[one])

    site.settle()
    with Visitor(site.url) as visitor:
        boards, end = boards_of_site(visitor), visitor.read("/v1/changes", cursor="latest")["next"]
    until(lambda: database.sql("SELECT cursor FROM mirror") == [(end,)], what="the mirror")
    assert boards_of_mirror(database) == boards != {}
    assert {game for (game,) in database.sql("SELECT id FROM games")} == league.games.keys()
    until(lambda: not holds_an_erased_name(), what="erased names to leave the file")
    assert mirror.process.poll() is None, mirror.log_text()
    return end


@pytest.mark.slow
def test_the_mirror_ranks_as_the_site_does_and_holds_no_erased_name(database, tmp_path, long):
    for seed in range(10 if long else 1):
        with ExitStack() as stack:
            live_through(Random(seed), stack, tmp_path / str(seed), database.empty_one())


def live_through(random, stack, folder, database):
    league, backup = League(random), folder / "backup"
    site = stack.enter_context(Site(folder / "first", only=SERVICES))
    fivefold_json("mirror", site.url, "--into", database.url, "--once")
    mirror = stack.enter_context(Service(folder, "mirror", site.url, "--into", database.url))
    league.go_on(site, mirror, 2)
    site.json("backup", backup)
    saved = deepcopy(league)
    league.go_on(site, mirror, 1)
    cursor = check(site, league, mirror, database)

    site.stop()
    fivefold_json("restore", backup, "--data", folder / "second" / "data")
    site = stack.enter_context(Site(folder / "second", "--port", site.port, only=SERVICES))
    with Visitor(site.url) as visitor:
        assert refused(visitor.get(f"/v1/changes?cursor={cursor}")) == (410, "history_rewound")
    saved.random = Random(random.random())
    saved.go_on(site, mirror, 1)
    check(site, saved, mirror, database)
    assert mirror.stop() == 0
