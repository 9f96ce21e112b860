"""What each log entry means to a webhook."""

import msgspec
from msgspec.structs import asdict

from fivefold import times
from fivefold.features.deliveries.messages import Message, webhook_message
from fivefold.features.games import history, turns
from fivefold.features.games.publish import public_event
from fivefold.features.moderation import actions
from fivefold.features.players.account import AccountChange
from fivefold.features.tournaments import history as tournaments
from fivefold.features.tournaments import publish

AnyEntry = (
    history.LogEntry | turns.TurnBegan | actions.Action | tournaments.LogEntry | AccountChange
)

_CORRECTIONS = {"void": "GameVoided", "unvoid": "GameUnvoided"}


def message_for(entry: AnyEntry) -> Message | None:
    if isinstance(entry, history.LogEntry):
        data = msgspec.to_builtins(public_event(entry.game, entry, entry.version, entry.event))
        data |= {"players": entry.players} | _marked(entry.private)
        return webhook_message(data.pop("type"), entry.event.at, data)
    if isinstance(entry, tournaments.LogEntry):
        data = msgspec.to_builtins(
            publish.public_event(entry.tournament, entry.version, entry.event)
        )
        identity = {field: data[field] for field in data if field not in ("at", "version")}
        return webhook_message(data.pop("type"), entry.event.at, data, identity)
    if isinstance(entry, turns.TurnBegan):
        deadline = entry.deadline and times.to_text(entry.deadline)
        data = asdict(entry) | {"at": times.to_text(entry.at), "deadline": deadline}
        is_private = data.pop("private")
        return webhook_message("TurnBegan", entry.at, data | _marked(is_private))
    if isinstance(entry, AccountChange):
        # It has no name, since a message may wait for longer than its player stays.
        data = {"player": entry.player, "state": entry.state}
        return webhook_message("PlayerChanged", entry.at, data) if entry.state else None
    if entry.type in _CORRECTIONS and (game := entry.correction):
        return _correction_message(_CORRECTIONS[entry.type], entry.decided_at or entry.at, game)
    if entry.closing:
        return webhook_message("MonthClosed", entry.at, {"period": entry.target}, entry.target)
    return None


def _correction_message(kind: str, at: int, one: actions.Correction) -> Message | None:
    data: dict[str, object] = {"game": one.game, "rules": one.rules, "players": one.players}
    if one.before.disqualified or one.after.disqualified:
        data["disqualified"] = [one.players[seat] for seat in one.after.disqualified]
        data["voided"] = one.after.voids_all(len(one.players))
    elif one.before.voided == one.after.voided:
        return None
    return webhook_message(kind, at, data | _marked(one.private))


def _marked(private: bool) -> dict[str, object]:
    return {"private": True} if private else {}
