import jsonschema_rs
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.support.players import ok, play_out


def code(reply):
    assert reply["ok"] is False
    return reply["error"]["code"]


def close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        socket.receive()
    return closed.value.rcvd.code


@pytest.fixture
def ann(guest):
    return guest()


@pytest.fixture
def socket(ann):
    with ann.socket() as socket:
        assert socket.ask("auth", token=ann.token) == {"id": "asked", "ok": True}
        yield socket


def test_commands_sent_without_waiting_run_in_order(ann):
    game = ann.start()["id"]
    holds = [{"type": "hold", "positions": [number % 2]} for number in range(99)]
    boxes = ("ones", "twos", "threes", "fours", "fives", "sixes")
    frames = [
        frame
        for box in boxes
        for frame in ({"type": "roll"}, *holds, {"type": "score", "box": box, "cross_off": True})
    ]
    with ann.socket() as socket:
        socket.send(id="auth", type="auth", token=ann.token)
        for number, frame in enumerate(frames):
            socket.send(id=str(number), game=game, **frame)
        assert socket.receive() == {"id": "auth", "ok": True}
        replies = [socket.receive() for _ in frames]
    versions = {int(reply["id"]): reply["game"]["version"] for reply in replies}
    assert versions == {number: number + 2 for number in range(len(frames))}


def test_a_key_means_the_same_as_over_http(ann, socket):
    game = socket.ask("start", rules="general", key="s")["game"]
    assert ann.start(key="s") == game
    rolled = ann.do("roll", game, "r", entropy="ab")
    assert socket.ask("roll", game=game["id"], key="r", entropy="ab")["game"] == rolled


def test_a_duel_is_challenged_accepted_and_forfeited(guest, socket):
    bob = guest()
    game = socket.ask("challenge", rules="yahtzee", opponents=[bob.id])["game"]["id"]
    assert socket.ask("auth", token=bob.token)["ok"]
    assert socket.ask("accept", game=game)["game"]["status"] == "playing"
    assert code(socket.ask("claim", game=game)) == "too_early"
    assert code(socket.ask("decline", game=game)) == "not_challenged"
    assert socket.ask("forfeit", game=game)["game"]["seats"][0]["result"] == "win"


def test_a_watch_resumes_after_a_version_until_unwatched(ann, socket):
    game, other = ann.play_turn(ann.start()), ann.start()
    assert socket.ask("watch", game=game["id"], after=2)["ok"]
    ann.do("roll", game)
    assert [socket.push()["event"] for _ in range(2)] == ann.events(game["id"])[2:]
    assert socket.ask("unwatch", game=game["id"])["ok"]
    ann.do("roll", game)
    assert socket.ask("watch", game=other["id"])["ok"]
    assert socket.push()["event"]["game"] == other["id"]


def test_anyone_may_watch_a_board_but_commands_and_me_need_a_token(visitor):
    with visitor.socket() as socket:
        assert code(socket.ask("start", rules="general")) == "unauthenticated"
        assert code(socket.ask("hold", positions="all")) == "unauthenticated"
        assert code(socket.ask("watch", me=True)) == "unauthenticated"
        assert code(socket.ask("auth", token="nobody.0")) == "unauthenticated"
        assert socket.ask("watch", board="general/2020-01")["ok"]
        push = socket.push()
    assert (push["watch"], push["board"]["ends_at"]) == (
        "general/2020-01",
        "2020-02-01T00:00:00.000Z",
    )


@pytest.mark.parametrize(
    ("text", "id", "expected"),
    [
        ("{", None, "invalid_request"),
        ("[]", None, "invalid_request"),
        ('{"a":' * 3000, None, "invalid_request"),
        ('{"id": "\\"", "type": "cheat"}', '"', "invalid_request"),
        ('{"id": "a", "type": [], "game": "x"}', "a", "invalid_request"),
        ('{"id": "a", "type": "hold", "game": "x", "positions": [5]}', "a", "invalid_request"),
        ('{"id": "a", "type": "roll", "game": "x"}', "a", "not_found"),
        ('{"id": "a", "type": "watch"}', "a", "invalid_request"),
        ('{"id": "a", "type": "watch", "game": "00000000000000000000"}', "a", "not_found"),
        ('{"id": "a", "type": "watch", "board": "general"}', "a", "invalid_request"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_frame_is_refused_and_the_socket_lives(socket, text, id, expected):
    socket.connection.send(text)
    reply = socket.receive()
    assert (reply["id"], code(reply)) == (id, expected)
    assert socket.ask("ping")["ok"]


@pytest.mark.parametrize(
    ("message", "expected"),
    [(b"{}", 1003), (" " * 16385, 1009), ([" " * 9000, " " * 9000], 1009)],
    ids=["binary", "long", "long in fragments"],
)
def test_a_frame_past_the_limits_closes_the_socket(socket, message, expected):
    try:
        socket.connection.send(message)
    except ConnectionClosed as closed:
        assert closed.rcvd.code == expected
    else:
        assert close_code(socket) == expected


def test_a_message_in_fragments_is_put_together(socket):
    socket.connection.send(['{"id": "я", ', "", '"type": "ping"}'])
    assert socket.receive() == {"id": "я", "ok": True}


def test_a_socket_has_a_limit_on_watches(socket):
    boards = [f"general/{2000 + number // 12}-{number % 12 + 1:02}" for number in range(257)]
    replies = [socket.ask("watch", board=board) for board in boards]
    assert [reply["ok"] for reply in replies] == [True] * 256 + [False]


def test_signing_out_closes_the_sessions_sockets(ann, socket):
    ok(ann.delete("/v1/sessions/current"))
    assert close_code(socket) == 1008


def test_only_one_path_takes_websockets(site):
    with pytest.raises(InvalidStatus, match="404"), connect(f"ws{site.url[4:]}/v1/me", proxy=None):
        pass


def test_real_frames_fit_the_asyncapi_document(ann, socket):
    spec = ann.read("/asyncapi.json")

    def validator(operation):
        names = [
            one["$ref"].rpartition("/")[2] for one in spec["operations"][operation]["messages"]
        ]
        payloads = [spec["components"]["messages"][name]["payload"] for name in names]
        return jsonschema_rs.validator_for({"anyOf": payloads, "components": spec["components"]})

    game = play_out(ann.start(), ann)
    replies = [socket.ask("start", rules="general"), socket.ask("roll", game=game["id"])]
    for subject in ({"game": game["id"]}, {"board": "general/current"}, {"me": True}):
        replies.append(socket.ask("watch", **subject))
    pushes = [socket.push() for _ in range(game["version"] + 2)]
    for frame in replies + pushes:
        validator("socket_send").validate(frame)
    validator("stream_game_send").validate(pushes[0]["event"])
    assert validator("socket_receive").is_valid({"id": "a", "type": "roll", "game": "g"})
    assert not validator("socket_receive").is_valid({"id": "a", "type": "roll"})
    assert not validator("socket_send").is_valid({"event": {"type": "Cheated"}})
