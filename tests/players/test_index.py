"""The index of players on a real store."""

import asyncio
import secrets

import pytest
from msgspec.structs import replace

from fivefold import ids
from fivefold.api.problems import Refusal
from fivefold.features.players import accounts, index, search
from fivefold.features.players import keys as player_keys
from fivefold.features.players.account import Account
from fivefold.migrations import players as migration
from tests.support.games import Dealer
from tests.support.processes import fivefold, fivefold_json
from tests.support.redis_server import RedisServer, connect

COLLIDING = ("İlkay", "ilkay", "O’Dell", "O'Dell", "Maria", "Mаria")


@pytest.fixture
def dealer(redis_url):
    with Dealer(redis_url) as opened:
        yield opened


def new_account(name, email=None):
    return Account(ids.player_id(secrets.token_bytes(10)), name, 1, email=email)


def register_in_format_1(dealer, *names, email=None):
    made = [new_account(name, email) for name in names]
    with connect(dealer.url).pipeline() as store:
        for account in made:
            store.hset(player_keys.ACCOUNTS, account.id, accounts.encode(account))
        store.execute()
    return [account.id for account in made]


def erase_in_format_1(dealer, player):
    account = dealer.run(accounts.get(dealer.store, player))
    dealer.ask("HSET", player_keys.ACCOUNTS, player, accounts.encode(account.erasure()))


async def reindex(store):
    async for _ in migration.reindex(store):
        pass


def signs_in(dealer, login):
    account = dealer.run(accounts.by_login(dealer.store, login))
    return account and account.id


def pages(dealer, typed, limit=20):
    after, found = b"", []
    while after is not None:
        page, after = dealer.run(search.search(dealer.store, typed, after, limit))
        found.append([account.name for account in page])
    return found


def assert_exact(dealer):
    store = connect(dealer.url)
    people = map(accounts.decode, store.hvals(player_keys.ACCOUNTS))
    due = {a.id: index.entries(a.name, a.email) for a in people if not (a.guest or a.erased)}
    members = {f"{entry}\0{player}".encode() for player in due for entry in due[player]}
    assert set(store.zrange(player_keys.PLAYER_INDEX, 0, -1)) == members
    lists = {player.encode(): index.pack(due[player]).encode() for player in due}
    assert store.hgetall(player_keys.INDEXED_PLAYERS) == lists


def test_accounts_that_collide_each_keep_their_spelling(dealer):
    players = register_in_format_1(dealer, *COLLIDING)
    [zoe] = register_in_format_1(dealer, "Zoë D’Arc", email="zoe@зар.бг")
    dealer.run(reindex(dealer.store))
    for player in players:
        dealer.run(accounts.change(dealer.store, player, lambda old: old.signed_in("token")))
    assert [signs_in(dealer, name) for name in COLLIDING] == players
    assert signs_in(dealer, "zoë d'arc") == signs_in(dealer, "zoe@xn--80an2a.xn--90ae") == zoe
    assert signs_in(dealer, "OʼDell") is None
    with pytest.raises(Refusal, match="is taken"):
        dealer.player("OʼDell")
    with pytest.raises(Refusal, match="is taken"):
        dealer.run(
            accounts.change(dealer.store, players[2], lambda old: replace(old, name="o'dell"))
        )
    dealer.run(accounts.change(dealer.store, players[2], lambda old: replace(old, name="O’DELL")))
    assert [signs_in(dealer, name) for name in COLLIDING] == players

    dealer.run(accounts.change(dealer.store, players[2], Account.erasure))
    assert signs_in(dealer, "OʼDell") == players[3]
    assert_exact(dealer)


def test_a_change_of_name_and_an_erasure_leave_nothing_behind(dealer):
    ann, _ = dealer.player("Ann Lee", email="ann@example.org"), dealer.player("Bob")
    dealer.run(accounts.change(dealer.store, ann, lambda old: replace(old, name="ANN LEE")))
    with pytest.raises(Refusal, match="looks like"):
        dealer.run(accounts.change(dealer.store, ann, lambda old: replace(old, name="Bоb")))
    for edit in (lambda old: replace(old, name="Cat"), Account.erasure):
        dealer.run(accounts.change(dealer.store, ann, edit))
        assert_exact(dealer)


def test_no_player_keeps_a_bot_from_its_name(dealer):
    dealer.player("Casual bοt")
    assert dealer.run(accounts.sign_in_bot(dealer.store, "bot-casual", "Casual bot"))


def test_a_player_who_has_a_bots_name_still_signs_in(dealer):
    namesake = dealer.player("Casual bot")
    dealer.run(accounts.sign_in_bot(dealer.store, "bot-casual", "Casual bot"))
    assert signs_in(dealer, "casual bot") == namesake


def test_reindex_mends_everything_while_people_come_and_go(dealer):
    erased, lost, bare = (dealer.player(name) for name in ("Gone", "Lost", "Bare"))
    old = register_in_format_1(dealer, *(f"Old Hand {number}" for number in range(900)))
    erase_in_format_1(dealer, erased)
    dealer.ask("HDEL", player_keys.ACCOUNTS, lost)
    dealer.ask("ZREM", player_keys.PLAYER_INDEX, f"name:bare\0{bare}")
    dealer.ask("ZADD", player_keys.PLAYER_INDEX, 0, f"name:stray\0{bare}", 0, "no member")

    async def beside_traffic():
        work = asyncio.create_task(reindex(dealer.store))
        while not work.done():
            leaving, old[-20:] = old[-20:], []
            await asyncio.gather(
                accounts.create(dealer.store, new_account(secrets.token_hex(6))),
                *(accounts.change(dealer.store, player, Account.erasure) for player in leaving),
            )
        await work

    dealer.run(beside_traffic())
    assert_exact(dealer)
    dealer.run(reindex(dealer.store))
    assert_exact(dealer)


def test_a_record_that_changed_since_it_was_read_is_not_indexed(dealer):
    ann = dealer.player("Ann")
    row = (ann, dealer.ask("HGET", player_keys.ACCOUNTS, ann), index.entries("Ann", None))
    dealer.run(accounts.change(dealer.store, ann, Account.erasure))
    assert dealer.run(index.put(dealer.store, [row])) == [ann]
    assert_exact(dealer)


@pytest.mark.parametrize("limit", [1, 2, 7, 100])
def test_a_search_lists_each_player_once(dealer, limit):
    first = [f"Mar Mar {number:02}" for number in range(60)]
    others = ["Zoë Marín", "Ann Marie Marsh", "Márta", "Márk Mark"]
    register_in_format_1(dealer, *first, *others, "Omar")
    dealer.run(reindex(dealer.store))
    found = pages(dealer, "mar", limit)
    names = [name for page in found for name in page]
    assert max(map(len, found)) <= limit
    assert (names[:60], sorted(names[60:])) == (first, sorted(others))


def test_a_page_of_a_search_reads_little_however_many_fit(dealer):
    register_in_format_1(dealer, *(f"Mar {number}" for number in range(2000)))
    dealer.run(reindex(dealer.store))
    store = connect(dealer.url)
    for after in (b"", b"name:mar 999\1"):
        before = store.info("stats")["total_net_output_bytes"]
        assert dealer.run(search.search(dealer.store, "mar", after, 10))[1]
        assert store.info("stats")["total_net_output_bytes"] - before < 25_000


def test_a_restore_indexes_accounts_that_collide(dealer, tmp_path):
    players = register_in_format_1(dealer, *COLLIDING)
    fivefold_json("backup", tmp_path / "backup.gz", "--redis-url", dealer.url)
    with RedisServer(tmp_path / "other") as other:
        fivefold_json("restore", tmp_path / "backup.gz", "--redis-url", other.url)
        with Dealer(other.url) as restored:
            assert_exact(restored)
            assert [signs_in(restored, name) for name in COLLIDING] == players


def test_an_operator_is_shown_the_candidates_and_no_guess_is_banned(dealer, tmp_path):
    curly, straight, zoe = register_in_format_1(dealer, "O’Dell", "O'Dell", "Zoë Marín")
    dealer.run(reindex(dealer.store))
    twins = [dealer.player(id=f"afcnc0000000{last}") for last in "12"]
    only, store = dealer.player(id="b1cnc00000001"), ("--redis-url", dealer.url)
    dealer.player("Registered", id="b1cnc00000002")

    for typed, listed in (("Guest afcnc", twins), ("OʼDell", [curly, straight]), ("marin", [zoe])):
        error = fivefold_json("player", "ban", typed, *store, exits=2)["error"]
        assert [player for player in listed if player not in error] == []
    export = ("export", "--output", tmp_path / "games", "--player", "guest afcnc")
    assert twins[1] in fivefold_json(*export, *store, exits=2)["error"]
    assert dealer.ask("XLEN", player_keys.ACCOUNT_LOG) == 0

    assert fivefold_json("player", "show", "Гост B1CNC", *store)["id"] == only
    done = fivefold("player", "show", "O’Dell", *store)
    assert (curly in done.stdout, straight in done.stderr) == (True, True)
