"""Does again, on a restored store, what a newer record shows was done after the backup."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from fivefold import ids, times
from fivefold.api.choices import with_choices
from fivefold.api.operators import Action, Voids
from fivefold.api.problems import Refusal
from fivefold.features.deliveries import webhooks
from fivefold.features.games import history
from fivefold.features.games.events import PlayerRemoved
from fivefold.features.moderation import keys, moderation, record, roster, rule_sets, standings
from fivefold.features.moderation.actions import Act
from fivefold.features.players import accounts, names
from fivefold.features.players.account import Account
from fivefold.features.reports import use_cases as reports
from fivefold.store.opening import Store
from fivefold_game.service import sending_with_stand_in
from fivefold_ops.backup import choosing, file_format, operators
from fivefold_ops.backup.amounts import Skipped
from fivefold_ops.backup.folder import Folder, Taken, is_folder
from fivefold_ops.backup.target import put_fields
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import files
from fivefold_ops.io.text_file import Unreadable, text_of
from fivefold_ops.settings import parsers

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
    "import_players": "players",
    "import_results": "results",
}
_BY_HAND = (
    "rename",
    "reset_password",
    "add_operator",
    "add_webhook",
    "rename_tournament",
    "cancel_tournament",
    "import_players",
    "import_results",
)
_STILL_OPEN = "The game is open in this store. Start the site, and reapply again once it has ended."


class Later(NamedTuple):
    """Actions from after a backup, oldest first, and the ids of those to leave out."""

    actions: Sequence[Action]
    skip: frozenset[str] = frozenset()

    def erasures_and_bans(self) -> "Later":
        """A ban that was lifted again is left out, but no ban that the backup has is lifted.

        An import of players stays in, since it decides what becomes of an erasure.
        """
        last = _latest(one for one in self.actions if id_of(one) not in self.skip).values()
        kinds = ("erase", "ban", "import_players")
        due = {id_of(one) for one in last if one.type in kinds} | self.skip
        once = {id_of(one): one for one in self.actions if id_of(one) in due}
        return Later(list(once.values()), self.skip)


class Reapplied(Struct):
    reapplied: list[Action] = []
    skipped: list[Skipped] = []


class _Page(Struct):
    items: list[Action]
    next: str | int | None = None


def read(name: str) -> Later:
    """Reads a record, oldest first, from a folder, a backup or the JSON of `fivefold actions`."""
    if is_folder(name):
        with (folder := Folder(name)).held_for_reading():
            return in_folder(folder)
    with files.reading(name) as file:
        if file.seekable() and file_format.is_backup(file):
            return Later(operators.actions_in(file_format.read(file, name)))
        try:
            page = msgspec.json.decode(text_of(file), type=_Page, strict=False)
            for one in page.items:
                id_of(one)
                if one.rules:
                    one.rules.rule_set()
        except Unreadable as error:
            raise CannotRun(f"Cannot read {name}: found {error}.") from None
        except (msgspec.DecodeError, ValueError, OverflowError, RecursionError) as error:
            raise CannotRun(
                f"{name} is neither a backup nor what `fivefold actions --all --json` prints:"
                f" {with_choices(error, _Page)}."
            ) from None
    if page.next:
        raise CannotRun(f"{name} has only a part of the record. Save it again with --all.")
    found = sorted(page.items, key=lambda one: one.number)
    # A release's record has no ids.
    return Later([replace(one, id=id_of(one)) for one in found])


def in_folder(folder: Folder, after: Taken | None = None) -> Later:
    """Reads the actions after a backup. What the site had skipped by its newest stays skipped."""
    actions, newest = choosing.read_actions(folder, after), folder.newest()
    return Later(actions, frozenset(newest[1].skipped if newest else ()))


def skipping(later: Later, typed: Iterable[str], hint: str) -> Later:
    """Raises `CannotRun` for an unknown id, since a slip would do what was to be left out."""
    skip = frozenset(one.lower() for text in typed for one in parsers.words(text))
    if unknown := skip - set(map(id_of, later.actions)):
        raise CannotRun(f"No action to reapply has the id {min(unknown)!r}. {hint}")
    return Later(later.actions, later.skip | skip)


async def reapply(store: Store, act: Act, later: Later, dry_run: bool) -> Reapplied:
    """Reapplies the actions, but not where this store has decided the matter as late or later.

    The store remembers those that are skipped, so that no later run does them. One that it has
    done already is not skipped, or a restore from its backups would undo that one.
    """
    own = [record.view(*one) async for one in record.walk(store, 0, await record.end(store))]
    known, decided = {one.id for one in own}, _latest(own)
    if not dry_run:
        await put_fields(store, {keys.SKIPPED: dict.fromkeys(later.skip - known, b"1")})
    skip = later.skip | {one.decode() for one in await store.connection.read_hash(keys.SKIPPED)}
    left_out = {id_of(one): one for one in later.actions if id_of(one) in skip - known}
    done = Reapplied(skipped=[Skipped(one, "--skip has left it out.") for one in left_out.values()])
    last = _latest(one for one in later.actions if id_of(one) not in left_out)
    lost_imports = any(
        one.type == "import_players" and id_of(one) not in known for one in later.actions
    )
    # The last set on offer cannot be retired, so the offers must come first.
    for matter, action in sorted(last.items(), key=lambda item: item[1].type == "retire_rules"):
        if id_of(action) in known:
            continue
        # A ban unrates the games that it cuts short. Here it may have been skipped or lifted.
        if action.type == "unrate" and not await _was_cut_short(store, action.target):
            continue
        at = _decided_at(action)
        try:
            if matter in decided and _decided_at(decided[matter]) >= at:
                raise Refusal("not_found", f"A later {decided[matter].type} in this store stands.")
            if action.type in _BY_HAND:
                raise Refusal("not_found", "The record holds no names or secrets. Do it by hand.")
            if action.type == "erase" and lost_imports and not dry_run:
                await _stand_in_for(store, action.target)
            if dry_run or await _do(
                store, act._replace(reason=action.reason, decided_at=at), action
            ):
                done.reapplied.append(action)
        except Refusal as refusal:
            why = _STILL_OPEN if refusal.code == "not_finished" else refusal.detail
            done.skipped.append(Skipped(action, why))
    return done


def id_of(action: Action) -> str:
    return record.id_of(action.type, action.target, _decided_at(action))


def _decided_at(action: Action) -> int:
    return times.from_text(action.decided_at or action.at)


def _latest(found: Iterable[Action]) -> dict[tuple[str, str], Action]:
    # A ban that runs out decides nothing new, whenever a restored site notices it.
    chosen = (one for one in found if (one.type, one.via) != ("unban", "server"))
    return {(_MATTERS[one.type], one.target): one for one in chosen if one.type in _MATTERS}


async def _was_cut_short(store: Store, game: str) -> bool:
    return any(isinstance(one, PlayerRemoved) for one in await history.read_events(store, game))


async def _stand_in_for(store: Store, player: str) -> None:
    """Makes an account to erase, if there is none, so that no import brings its player back."""
    if ids.is_player_id(player):
        await accounts.create(store, Account(player, names.guest_name(player), 0, guest=True))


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
        case "add_rules" if action.rules:
            await rule_sets.add(store, act, action.rules.rule_set())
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
