"""Holds a store against a crowd's ledger. It uses only the public API and `fivefold audit`."""

from collections import defaultdict

from fivefold.rules import RULES
from tests.support.players import Player, Visitor
from tests.support.processes import fivefold
from tests.support.waiting import until

_RESULTS = {"win": "wins", "tie": "ties", "loss": "losses"}


def findings(crowd, url, *store):
    """Every broken promise, in words. `store` are the options that name the store."""
    with Visitor(url) as visitor:
        found = api_findings(visitor, crowd)
    audit = fivefold("audit", *store, timeout=900)
    if audit.returncode:
        found.append(f"audit: exit {audit.returncode}: {(audit.stdout + audit.stderr)[-2000:]}")
    return found


def api_findings(visitor, crowd, patience=45):
    ledger = crowd.ledger
    logs = {game: _read_log(visitor, game) for game in ledger.acknowledged}
    found = [f"client: {alarm}" for alarm in ledger.alarms]
    found += [f"log: {one}" for one in log_findings(ledger, logs)]
    found += [f"subscriber: {one}" for one in subscriber_findings(ledger, logs)]
    late = _settled(visitor, crowd, logs, 0 if found else patience)
    return found + [f"boards: {one}" for one in late]


def log_findings(ledger, logs):
    """A game's log must be the events of its acknowledged commands, and nothing else."""
    for game, commands in ledger.acknowledged.items():
        expected, before = [], None
        for command in commands:
            expected += _events_of(command, before)
            before = command.reply
            if before["version"] != len(expected):
                yield f"{game} should be at version {len(expected)} after {command}"
                break
        for version, (wanted, event) in enumerate(zip(expected, logs[game], strict=False), 1):
            if event | wanted | {"version": version} != event:
                yield f"{game} version {version}: acknowledged {wanted}, but stored {event}"
                break
        if len(logs[game]) != len(expected):
            yield f"{game} has {len(logs[game])} events, but {len(expected)} were acknowledged"
    thrown = {event.get("entropy") for events in logs.values() for event in events}
    for command in ledger.refused:
        if command.verb == "roll" and command.fields["entropy"] in thrown:
            yield f"refused, but stored: {command}"


def subscriber_findings(ledger, logs):
    for game, events in logs.items():
        if (seen := ledger.watched[game]) != events:
            versions = [event["version"] for event in seen]
            yield f"{game} has {len(events)} events, but its subscriber saw others: {versions}"
    ends = [
        event for events in logs.values() for event in events if event["type"] == "GameFinished"
    ]
    fed = [event for event in ledger.results if event["game"] in logs]
    if sorted(fed, key=_game) != sorted(ends, key=_game):
        yield f"{len(ends)} games finished, but the feed gave {len(fed)}, or other ones"


def projection_findings(visitor, crowd, logs, boxes=None):
    """Boards, profiles and lists of games, counted again from the acknowledgements.

    `boxes` says how many each rule set has, if they are not the shipped ones.
    """
    boxes = boxes or {name: len(rules.boxes) for name, rules in RULES.items()}
    games = [commands[-1].reply for commands in crowd.ledger.acknowledged.values()]
    players = {session["player"]["id"]: session for session in crowd.sessions}
    ranked = [game for game in games if game["status"] == "finished" and not game["practice"]]
    for rules in boxes:
        cards, results = defaultdict(list), defaultdict(list)
        for game in (game for game in ranked if game["rules"] == rules):
            at = logs[game["id"]][-1]["at"] if logs[game["id"]] else ""
            for seat in game["seats"]:
                results[seat["player"]].append(seat["result"])
                if len(seat["card"]) == boxes[rules]:
                    cards[seat["player"]].append((-seat["total"], at, game["id"], seat["player"]))
        boards = defaultdict(dict)
        for row in sorted(row for rows in cards.values() for row in rows):
            for period in ("all-time", row[1][:7]):
                boards[period].setdefault(row[3], row)
        # A game whose events cannot be read has no month.
        for period in {"all-time", *boards} - {""}:
            rows = visitor.read(f"/v1/rankings/{rules}/{period}", limit=100)["items"]
            shown = [(-r["score"], r["finished_at"], r["game"], r["player"]["id"]) for r in rows]
            counted = list(boards[period].values())
            if [row for row in shown if row[3] in players] != counted:
                yield f"{rules}/{period} shows {shown}, but the count gives {counted}"
        for player in players:
            stats = visitor.read(f"/v1/players/{player}")["stats"][rules]
            totals = [-row[0] for row in cards[player]]
            counted = {name: results[player].count(result) for result, name in _RESULTS.items()}
            counted |= {"games": len(totals), "best": max(totals, default=None)}
            if stats | counted != stats:
                yield f"{player} in {rules} has {stats}, but the count gives {counted}"
    for player, session in players.items():
        own = [game for game in games if player in (seat["player"] for seat in game["seats"])]
        if odd := _listed_games(visitor.url, session) ^ {game["id"] for game in own}:
            yield f"{player} has these games listed or acknowledged, but not both: {sorted(odd)}"


def _settled(visitor, crowd, logs, seconds):
    """Projections follow a moment later."""
    try:
        until(lambda: not any(projection_findings(visitor, crowd, logs)), seconds)
    except AssertionError:
        return list(projection_findings(visitor, crowd, logs))
    return []


def _events_of(command, before):
    """As much of each event as the client knows."""
    after, fields, by = command.reply, command.fields, {"player": command.player}
    held = fields.get("hold", fields.get("positions"))
    events = []
    if held is not None and held != before["turn"]["held"]:
        events.append({"type": "DiceHeld", "positions": held, **by})
    match command.verb:
        case "start" | "challenge":
            kind = "GameStarted" if command.verb == "start" else "ChallengeSent"
            events.append({"type": kind, "commitment": after["commitment"]})
        case "accept":
            events += [{"type": "ChallengeAccepted", **by}, {"type": "GameStarted"}]
        case "decline":
            events.append({"type": "ChallengeDeclined", **by})
        case "forfeit":
            events.append({"type": "PlayerForfeited", **by})
        case "roll":
            thrown = {"entropy": fields["entropy"], "dice": after["turn"]["dice"]}
            events.append({"type": "DiceRolled", **thrown, **by})
        case "score":
            [card] = (seat["card"] for seat in after["seats"] if seat["player"] == command.player)
            box = fields["box"]
            events.append({"type": "BoxScored", "box": box, "points": card.get(box), **by})
    if after["status"] == "finished":
        events.append({"type": "GameFinished", "seed": after["seed"]})
    return events


def _read_log(visitor, game):
    reply = until(
        lambda: (one := visitor.get(f"/v1/games/{game}/events")).status_code != 503 and one
    )
    return reply.json().get("items", [])


def _listed_games(url, session):
    found, query = set(), {"status": "all", "limit": 100}
    with Player(url, session) as player:
        while True:
            page = player.get("/v1/me/games", params=query).json()
            found |= {game["id"] for game in page.get("items", [])}
            if not page.get("next"):
                return found
            query["cursor"] = page["next"]


def _game(event):
    return event["game"]
