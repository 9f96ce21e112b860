"""What each field and parameter means, for both descriptions of the API.

A field has one meaning wherever it appears. `Type.field` gives an exception.
"""

from typing import Any

from fivefold.rules import RULES


def _listed(values: Any) -> str:
    return ", ".join(f"`{value}`" for value in dict.fromkeys(values))


_BOXES = _listed(box for rules in RULES.values() for box in rules.boxes)

_FIELDS = {
    "accepted": "Whether this player has agreed to play.",
    "after": "Only events after this version.",
    "at": "When it happened, in RFC 3339 and UTC.",
    "audio": "The path of the same digits, spoken.",
    "average": "The mean total of the full cards; null if there are none.",
    "best": "The highest total of a full card; null if there is none.",
    "Decision.best": "The move with the highest expected total.",
    "board": "Such as `general/current` or `ratings/general`.",
    "BoardPush.board": "The board as it is now.",
    "bot": "Whether this is one of the server's bots.",
    "box": f"One of the rule set's boxes: {_BOXES}.",
    "boxes": "Its boxes, in the order of the card.",
    "captcha": "Whether registering needs a captcha.",
    "captcha_answer": "The six digits of that captcha.",
    "captcha_id": "From `GET /v1/captcha`, where the site asks for one.",
    "card": "The points in each filled box. A crossed-off box has 0.",
    "claimed_by": "Who claimed the late turn; null if the player gave up.",
    "code": "The code from the mailed link: all after its last `/`.",
    "Problem.code": "What programs go by. Later releases may add codes.",
    "commitment": "The SHA-256 of the secret seed that the dice come from, in hex.",
    "cost": "The expected points that the played move lost against the best.",
    "created_at": "When it was made, in RFC 3339 and UTC.",
    "cross_off": "Must be true to fill a box that gives 0.",
    "current": "This month, in the site's time zone.",
    "current_password": "The account's password now.",
    "curve": "The expected final total, through the game.",
    "deadline": "When an opponent may claim this turn; null without a clock.",
    "decisions": "Each choice of a hold or a box.",
    "detail": "What happened and what to do, for a person to read.",
    "dice": "The five faces, from 1 to 6, by position. Empty before a turn's first throw.",
    "digest": "The SHA-256 of all earlier events in canonical JSON, in hex.",
    "email": "An e-mail address of up to 254 characters. A guest has none.",
    "email_confirmed": "Whether a link that was mailed to `email` has been opened.",
    "ends_at": "When the month ends; null for `all-time`.",
    "entropy": "The player's own randomness, in hex. It goes into the throw.",
    "error": "Why it was refused, if `ok` is false.",
    "event": "The next event of a watched game.",
    "expected": "The final total that best play gives on average.",
    "expected_version": "Refuses the move with `version_conflict` if the game is at another.",
    "expires_at": "When the offer ends, if it is still unanswered.",
    "expires_in": "Seconds until the offer is withdrawn, if it is unanswered.",
    "extra_bonus": "Points for further Yahtzees.",
    "finished_at": "When that game ended.",
    "forfeited": "Whether this player gave up or was counted out.",
    "full_card": "Whether every box was filled. Only such cards reach a board.",
    "game": "A game's id.",
    "Invitation.game": "The duel's id, once someone has accepted.",
    "MeGame.game": "The game as it is now.",
    "Reply.game": "For a command, the game after it.",
    "games": "How many full cards.",
    "MeSnapshot.games": "Your 50 newest active games.",
    "guest": "Whether this player has not registered.",
    "held": "The positions, from 0 to 4, that the next throw leaves alone.",
    "hold": "The positions to keep, from 0 to 4. `[]` releases all.",
    "id": "Its id. Ids are opaque.",
    "Frame.id": "Any text of yours. The reply has the same.",
    "Reply.id": "That of the frame that it answers.",
    "image": "Six digits to read, as a data URL.",
    "inbox": "The inbox's first page.",
    "items": "The entries, in order.",
    "key": "An idempotency key: the same key has its effect once.",
    "kind": "What the other player did, or that the game has finished.",
    "language": "Of the e-mail: `en` or `bg`.",
    "level": "How well it plays.",
    "limit": "How many at most.",
    "login": "A name or an e-mail address, in any letter case.",
    "losses": "Challenges lost.",
    "luck": "The points that the dice gave or took, against the average.",
    "me": "Your own games and inbox. It needs `auth`.",
    "MePush.me": "A snapshot, or a change since.",
    "mistakes": "The expected points that all decisions lost.",
    "moves": "The allowed moves, the best first.",
    "name": "As it is shown. A player's has 2 to 32 characters, in any script.",
    "names": "Players whose names change.",
    "next": "Pass it as `cursor` for the following page. It is null on the last, except that the"
    " results always have one, which later results will follow.",
    "ok": "Whether it was carried out.",
    "opponent": "The other player.",
    "opponents": "The ids of one player for a duel, or two or three for a table.",
    "options": "What each box that is allowed now would give. Empty before the first throw.",
    "par": "The mean total of best play under these rules.",
    "password": "8 to 256 characters.",
    "password_reset": "Whether the site sends e-mail, for resets and confirmations.",
    "pending_email": "The address that replaces `email` once its link is opened.",
    "period": "A month such as `2026-12`, or `all-time`.",
    "played": "The move that was made.",
    "player": "The player.",
    "players": "Their ids, in the order of play.",
    "points": "What the box gave, without bonuses.",
    "positions": "All the dice that are held, by position from 0 to 4.",
    "practice": "A practice game has hints, and counts on no board.",
    "previous": "Pass it as `cursor` for the rows above; null at the top.",
    "rank": "From 1. Of equal scores, the earlier ranks higher.",
    "read": "Whether you have marked it as read.",
    "ready": "Asks for `unavailable` if the store, or a game or ranking service, is not working.",
    "renamed": "A player whose name has changed.",
    "result": "Null until the game ends, and in a solo game.",
    "retry_after": "Seconds to wait before trying again.",
    "rules": f"A rule set: {_listed(RULES)}.",
    "score": "The total of the player's best full card.",
    "seats": "One for each player, in the order of play.",
    "seed": "The secret that the dice came from, in hex. Null while it is secret.",
    "stats": "By rule set.",
    "status": "How far it has come, or how it is doing.",
    "Problem.status": "The HTTP status.",
    "throw": "Its number in the whole game, from 1.",
    "throws": "How many of the turn's three throws are used.",
    "ties": "Challenges tied.",
    "time_zone": "The one that months go by, such as `Europe/Sofia`.",
    "title": "The HTTP status in words.",
    "token": "Send it as `Authorization: Bearer TOKEN`, or in an `auth` frame.",
    "total": "The boxes and the bonuses together.",
    "Board.total": "How many players the whole board has.",
    "turn": "Null unless the game is in play.",
    "turn_seconds": "The time for each turn, after which an opponent may claim it; null for none.",
    "type": "Which kind it is. Skip those that you do not know.",
    "Frame.type": "What you ask for.",
    "Problem.type": "Always `about:blank`.",
    "unread": "How many items of the inbox are unread.",
    "up_to": "The id of the newest item seen. Without it, all are marked.",
    "upper_bonus": "The bonus for the upper boxes.",
    "upper_target": "The sum of ones to sixes that earns the bonus.",
    "upper_total": "The sum of ones to sixes.",
    "version": "The number of a game's event, from 1 and without gaps; in a game, its latest.",
    "Site.version": "The server's release.",
    "watch": "The board's name as it was watched.",
    "wins": "Challenges won.",
}
# Those of the operators' routes, and of closed months.
_FIELDS |= {
    "Action.player": "The target as they are called now, if it is a player.",
    "amendments": "What has touched these rows since the close, the oldest first.",
    "ban": "Why the account is banned, and until when.",
    "banned": "Whether the player is banned now.",
    "cards": "How many cards were weighed. A part of one counts as a fraction.",
    "champion": "The first row of the month's board now; null if it is empty.",
    "closed_at": "When the month was closed.",
    "command": "The command, if it could be read.",
    "content": "The command as it was queued, in base64.",
    "GameSummary.status": "`damaged` if its events cannot be read. Then only its id is known.",
    "decided_at": "For an action that was reapplied after a restore, when it was first done.",
    "done": "False if there may be more games to void.",
    "ended_at": "When it ended; null while it is open.",
    "ended_games": "The ids of the latest ten.",
    "ending": "How it ended; null while it is open.",
    "erased": "Whether the account is erased.",
    "findings": "What is wrong with it. Empty if it replays clean.",
    "GameAudit.game": "The game.",
    "Voided.games": "The ids of the games that this request voided.",
    "ids": "As the list gives them.",
    "luck_per_card": "The points that the dice gave above the average.",
    "mistakes_per_card": "The expected points that decisions lost.",
    "number": "Its place in the record, from 1.",
    "open_games": "The ids of the latest ten.",
    "operator": "An operator's or a system user's name, a player's id, or `fivefold`.",
    "partition": "Its number; null for that of invitations.",
    "reason": "Why, in up to 500 characters.",
    "reasons": "`luck`, `accuracy` or both.",
    "role": "What they may do.",
    "rows": "The top 100 as they stood at the close.",
    "sessions": "How many are open.",
    "since": "A date or a time in ISO 8601, in UTC unless it has an offset.",
    "target": "A game's or player's id, an operator's name or a month; empty for the whole site.",
    "titles": "The closed months whose boards the player leads, the newest first.",
    "unrated": "A ban cut into it. Its cards count, but its wins and losses do not.",
    "until": "The first moment after the ban or the period, in ISO 8601; null for no end.",
    "via": "An admin route, the command line, the player themselves, or the server by itself.",
    "voided": "An operator has voided it, so it counts toward nothing.",
}

# Those of clocks, pools and ratings.
_FIELDS |= {
    "auto_claim": "The server claims a late turn by itself. It needs `turn_seconds`.",
    "before": "The rating before it.",
    "claims_at": "When the server claims this turn: the deadline, plus the time of any outage.",
    "deviation": "How uncertain the rating is. It falls with games, and grows in absence.",
    "provisional": "Whether it rests on fewer than 10 games. It is on no board then.",
    "rating": "From 1500. Only duels between two people move it.",
    "ratings": "By rule set.",
    "Rating.games": "How many rated games.",
    "RatingBoard.total": "How many players the whole board has.",
    "RatingBoardPush.board": "The board as it is now.",
    "RatingChange.after": "The rating after it.",
    "RatingChange.kind": "The game was `played`; or its change was `undone` or `restored`.",
    "RatingRow.games": "How many rated games.",
    "RatingRow.rank": "From 1.",
    "Search.game": "The duel's id, while `matched`.",
    "Search.since": "When the search began.",
    "SearchBody.turn_seconds": "The pace: the time for each turn.",
    "waiting": "How many players wait in it.",
}

_PARAMETERS = {
    "format": "With `csv`, the header `Fivefold-Next` has the cursor of the following page.",
    "player": "Only this player's games, by id or name. A moderator may give an e-mail address.",
    "since": "Only games that began then or later. In ISO 8601, and UTC unless it has an offset.",
    "until": "Only games that began before then.",
    "after": _FIELDS["after"],
    "around": "A player's id. The page is centred on their row.",
    "at": "Gives the game as it stood at this version.",
    "cursor": "The `next` of an earlier page. A board also takes `previous`, and results `latest`.",
    "from_rank": "The rank of the first row, if neither `cursor` nor `around` is given.",
    "id": "The id of what the path names.",
    "ids": "Up to 100 players' ids, separated by commas.",
    "Last-Event-ID": "The id of the last event that you got. Browsers send it by themselves.",
    "limit": "How many entries a page has at most.",
    "name": "The start of any word of a name, with or without its accents.",
    "order": "By the opponent's id, or the most played first.",
    "rules": _FIELDS["rules"],
    "status": "Which games.",
}

_EXAMPLES: dict[str, dict[str, Any]] = {
    "StartBody": {"rules": "general", "practice": True},
    "ChallengeBody": {"rules": "yahtzee", "opponents": ["bot-casual"], "turn_seconds": 120},
    "InvitationBody": {"rules": "general", "turn_seconds": 60, "expires_in": 300},
    "SearchBody": {"rules": "general", "turn_seconds": 120},
    "RollBody": {"hold": [0, 3], "entropy": "5f1c9a"},
    "HoldBody": {"positions": [0, 3]},
    "ScoreBody": {"box": "chance"},
    "RegisterBody": {"name": "Mira", "email": "mira@example.com", "password": "five of a kind"},
    "SignInBody": {"login": "Mira", "password": "five of a kind"},
    "PasswordBody": {"current_password": "five of a kind", "password": "a large straight"},
    "ReasonBody": {"reason": "The dice were picked with a leaked seed."},
    "BanBody": {"reason": "Copying a solver.", "until": "2027-03-01"},
    "NameBody": {"name": "Mira K"},
    "EmailBody": {"email": "mira@example.org", "current_password": "five of a kind"},
    "ResetRequestBody": {"login": "mira@example.com", "language": "bg"},
    "Player": {"id": "b7n2q0k4c1s9e", "name": "Mira", "guest": False, "bot": False},
    "Turn": {
        "player": "b7n2q0k4c1s9e",
        "throws": 2,
        "dice": [3, 3, 5, 1, 3],
        "held": [0, 1],
        "deadline": None,
        "options": {"twos": 0, "threes": 9, "pair": 6},
    },
    "WatchFrame": {"id": "a", "type": "watch", "board": "general/current", "limit": 10},
}

_REPLIES = {
    "200": "It succeeded.",
    "201": "It was made.",
    "202": "It is accepted, and will be carried out shortly.",
    "204": "It is done. The reply has no body.",
}


def describe_types(schemas: dict[str, Any]) -> None:
    for name, schema in schemas.items():
        if name in _EXAMPLES:
            schema["examples"] = [_EXAMPLES[name]]
        owners = (name, "Frame") if name.endswith("Frame") else (name,)
        for field, shape in schema.get("properties", {}).items():
            keys = (*(f"{owner}.{field}" for owner in owners), field)
            text = next((_FIELDS[key] for key in keys if key in _FIELDS), "")
            if field == "player" and shape.get("type") == "string":
                text = "The player's id."
            # In words, since generators take a field that has a `default` for a required one.
            if (default := shape.pop("default", None)) not in (None, ""):
                text += f" The default is `{str(default).lower()}`."
            shape["description"] = text


def describe_operation(operation: dict[str, Any]) -> None:
    for parameter in operation.get("parameters", ()):
        parameter.setdefault("description", _PARAMETERS.get(parameter["name"], ""))
    for status, reply in operation["responses"].items():
        reply["description"] = _REPLIES.get(status, reply["description"])
        reply.pop("headers", None)
