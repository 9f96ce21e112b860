"""Finds a backup in a folder, and reads it as the chunks of a single file."""

from collections.abc import Iterator
from contextlib import suppress

from fivefold import times
from fivefold.api.operators import Action
from fivefold.features.moderation import record
from fivefold_ops.backup import operators
from fivefold_ops.backup.file_format import Chunk, Games
from fivefold_ops.backup.folder import HISTORY, Folder, Manifest, Taken, Unusable
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import output

_MOST_NAMED = 20


def choose(folder: Folder, at: int | None) -> tuple[Taken, Manifest]:
    """Returns the newest backup from no later than `at`, or names all that is wrong with it."""
    backups = _all_in(folder)
    if not (early := [one for one in backups if at is None or one.at <= at]):
        raise CannotRun(
            f"{folder.path} has no backup from before {times.to_text(at or 0)}."
            f" Its oldest is from {times.to_text(min(one.at for one in backups))}."
        )
    *older, taken = early
    known: dict[str, str | None] = {}
    if not (faults := _faults(folder, taken, known)):
        return taken, folder.manifest(taken)
    if len(faults) > _MOST_NAMED:
        faults[_MOST_NAMED:] = [f"So are {len(faults) - _MOST_NAMED:,} more files."]
    whole = next((one for one in reversed(older) if not _faults(folder, one, known)), None)
    other = f", or go back further with --at {times.to_text(whole.at)}" if whole else ""
    raise CannotRun("\n".join([*faults, f"Nothing was restored. Copy the folder again{other}."]))


def read(folder: Folder, manifest: Manifest) -> Iterator[Chunk]:
    """Of a game's copies from its sleeps, only the last counts, and none once it has woken."""
    last = {
        game.game: number
        for number, chunk in enumerate(_asleep(folder, manifest))
        for game in chunk.games
    }
    for part in (manifest.redis, *manifest.history):
        for chunk in folder.read(part.file):
            for game in chunk.games if isinstance(chunk, Games) else ():
                last.pop(game.game, None)
            yield chunk
    for number, chunk in enumerate(_asleep(folder, manifest)):
        if games := [game for game in chunk.games if last.get(game.game) == number]:
            yield Games(chunk.partition, games)


def read_actions(folder: Folder, after: Taken | None = None) -> list[Action]:
    """Reads the actions that the folder knows of and that backup lacks, oldest first.

    If the site has been restored before, they are those of each of its lives in turn.
    """
    since = after.number if after else 0
    own = folder.manifest(after).history if after else []
    listed, due = {part.file for part in own}, list[tuple[int, str]]()
    for taken in _all_in(folder):
        if taken.number <= since:
            continue
        try:
            parts = [one for one in folder.manifest(taken).history if one.file not in listed]
        except Unusable as damage:
            output.warning(f"{damage} Its actions count only if their files are whole.")
            continue
        listed |= {part.file for part in parts}
        for part in parts:
            if record.LOG.stream in part.ends:
                if fault := folder.fault(part, reading=True):
                    raise CannotRun(
                        f"{fault} It may hold erasures and bans, so nothing was done. Copy the"
                        f" folder again, or delete {taken.path} to do without that backup."
                    )
                due.append((taken.number, part.file))
    # The manifest of an interrupted or half-copied backup is missing, but its actions were done.
    unlisted = [
        (one.number, one.file)
        for one in folder.files()
        if one.number > since and one.file.startswith(HISTORY) and one.file not in listed
    ]
    found = []
    for _, file in sorted([*due, *unlisted], key=lambda numbered: numbered[0]):
        with suppress(CannotRun):
            found += operators.actions_in(folder.read(file))
    recorded = (part.file for part in own if found and record.LOG.stream in part.ends)
    known = {one.id for file in recorded for one in operators.actions_in(folder.read(file))}
    return [one for one in found if one.id not in known]


def _all_in(folder: Folder) -> list[Taken]:
    if not (backups := folder.backups()):
        raise CannotRun(f"{folder.path} has no backup that `fivefold backup --into` has finished.")
    return backups


def _faults(folder: Folder, taken: Taken, known: dict[str, str | None]) -> list[str]:
    """`known` keeps what has been found of each file."""
    try:
        parts = folder.manifest(taken).parts
    except Unusable as damage:
        return [str(damage)]
    known |= {one.file: folder.fault(one, reading=True) for one in parts if one.file not in known}
    return [fault for part in parts if (fault := known[part.file])]


def _asleep(folder: Folder, manifest: Manifest) -> Iterator[Games]:
    chunks = (chunk for part in manifest.asleep for chunk in folder.read(part.file))
    return (chunk for chunk in chunks if isinstance(chunk, Games))
