"""Does again, on a restored store, what a newer record shows was done after the backup."""

import msgspec
from msgspec import Struct

from fivefold import times
from fivefold.api.operators import Action, Voids
from fivefold.api.problems import Refusal
from fivefold.features.deliveries import webhooks
from fivefold.features.moderation import moderation, record, roster, rule_sets, standings
from fivefold.features.moderation.actions import Act
from fivefold.features.reports import use_cases as reports
from fivefold.store.opening import Store
from fivefold_game.service import sending_with_stand_in
from fivefold_ops.backup import file_format
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import files
from fivefold_ops.io.text_file import Unreadable, text_of

# Of the actions that decide one matter for one target, only the last counts.
_MATTERS = {
    "void": "void",
    "unvoid": "void",
    "unrate": "unrate",
    "ban": "ban",
    "unban": "ban",
    "erase": "erase",
    "sign_out": "sessions",
    "rename": "name",
    "reset_password": "password",
    "add_operator": "token",
    "remove_operator": "removal",
    "add_webhook": "webhook",
    "remove_webhook": "webhook",
    "rename_tournament": "name",
    "cancel_tournament": "cancellation",
    "close_report": "closing",
    "add_rules": "description",
    "retire_rules": "offer",
    "offer_rules": "offer",
}
_BY_HAND = (
    "rename",
    "reset_password",
    "add_operator",
    "add_webhook",
    "add_rules",
    "rename_tournament",
    "cancel_tournament",
)
_STILL_OPEN = "The game is open in this store. Start the site, and reapply again once it has ended."


class Skipped(Struct):
    action: Action
    why: str


class Reapplied(Struct):
    reapplied: list[Action] = []
    skipped: list[Skipped] = []


class _Page(Struct):
    items: list[Action]
    next: str | int | None = None


def read(name: str) -> list[Action]:
    with files.reading(name) as file:
        if file.seekable() and file_format.is_backup(file):
            pages = (
                one for one in file_format.read(file, name) if isinstance(one, file_format.Actions)
            )
            entries = (record.readable(file_format.unflat(page.entries)) for page in pages)
            return [record.view(*numbered) for some in entries for numbered in some]
        try:
            page = msgspec.json.decode(text_of(file), type=_Page, strict=False)
            for one in page.items:
                _decided_at(one)
        except Unreadable as error:
            raise CannotRun(f"Cannot read {name}: found {error}.") from None
        except (msgspec.DecodeError, ValueError, OverflowError, RecursionError) as error:
            raise CannotRun(
                f"{name} is neither a backup nor what `fivefold actions --all --json` prints:"
                f" {error}."
            ) from None
    if page.next:
        raise CannotRun(f"{name} has only a part of the record. Save it again with --all.")
    return page.items


async def reapply(store: Store, act: Act, newer: list[Action], dry_run: bool) -> Reapplied:
    """Reapplies the actions, but not where this store has decided the matter as late or later."""
    own = [record.view(*one) async for one in record.walk(store, 0, await record.end(store))]
    known = {(one.type, one.target, _decided_at(one)) for one in own}
    decided, done = _latest(own), Reapplied()
    # The last set on offer cannot be retired, so the offers must come first.
    due = sorted(_latest(newer).items(), key=lambda item: item[1].type == "retire_rules")
    for matter, action in due:
        if (action.type, action.target, at := _decided_at(action)) in known:
            continue
        try:
            if matter in decided and _decided_at(decided[matter]) >= at:
                raise Refusal("not_found", f"A later {decided[matter].type} in this store stands.")
            if action.type in _BY_HAND:
                raise Refusal(
                    "not_found",
                    "The record holds no names, secrets or descriptions. Do it again by hand.",
                )
            if dry_run or await _do(
                store, act._replace(reason=action.reason, decided_at=at), action
            ):
                done.reapplied.append(action)
        except Refusal as refusal:
            why = _STILL_OPEN if refusal.code == "not_finished" else refusal.detail
            done.skipped.append(Skipped(action, why))
    return done


def _decided_at(action: Action) -> int:
    return times.from_text(action.decided_at or action.at)


def _latest(found: list[Action]) -> dict[tuple[str, str], Action]:
    # A ban that runs out decides nothing new, whenever a restored site notices it.
    chosen = (one for one in found if (one.type, one.via) != ("unban", "server"))
    ordered = sorted(chosen, key=lambda one: one.number)
    return {(_MATTERS[one.type], one.target): one for one in ordered if one.type in _MATTERS}


async def _do(store: Store, act: Act, action: Action) -> bool:
    """Does the action again, and says whether that changed anything."""
    before, target = await record.end(store), action.target
    until = times.from_text(action.until) if action.until else None
    match action.type:
        case "void" | "unvoid":
            # A record that was saved with format 2 has only whole voids.
            voids = action.voids or Voids(action.type == "void", [], None)
            await standings.put_back(store, act, action.type, target, voids)
        case "unrate":
            await standings.change(store, act, action.type, target)
        case "ban" if until is None or until > store.clock.now():
            await moderation.ban(store, act, target, until)
        case "ban" | "unban":
            await moderation.unban(store, act, target)
        case "erase":
            await moderation.erase(store, act, target)
        case "sign_out":
            await moderation.sign_out(store, act, target)
        case "retire_rules" | "offer_rules":
            await rule_sets.set_retired(store, act, target, action.type == "retire_rules")
        case "close_report":
            async with sending_with_stand_in(store) as sender:
                await reports.close(store, sender, act, target)
        case "remove_webhook" if target in await webhooks.read_all(store):
            await webhooks.remove(store, act, target)
        case "remove_operator":
            found = await roster.named(store, target)
            if found and found[1].created_at < _decided_at(action):
                await roster.remove(store, act, target)
    return await record.end(store) > before
