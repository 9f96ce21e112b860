"""Makes a damaged embedded store's files usable again. It deletes none of their content."""

import time

from fivefold_ops.embedded import inspection, journal, manifest
from fivefold_ops.embedded.folder import Folder
from fivefold_ops.embedded.inspection import Lost
from fivefold_ops.errors import CannotRun


def relist(folder: Folder) -> list[str]:
    """Writes the manifest again from the files that are there, if it leaves some out."""
    try:
        inspection.check_list(folder)
    except Lost:
        return [_list_what_is_there(folder)]
    return []


def accept_loss(folder: Folder) -> list[str]:
    """Says what it did. Nothing starts in the folder until the caller removes `repair_note`."""
    folder.repair_note.touch()
    done = []
    if not set(manifest.listed(folder.journal)) <= set(manifest.present(folder.journal)):
        done.append(_list_what_is_there(folder))
    if not manifest.listed(folder.journal):
        folder.program_note.unlink(missing_ok=True)
    if torn := journal.damage(folder.journal):
        done.append(f"Moved the last {torn.size - torn.whole:,} bytes to {journal.cut(torn)}.")
    folder.last_seen.unlink(missing_ok=True)
    return done


def set_archive_aside(folder: Folder) -> list[str]:
    if not (files := list(folder.store.glob(f"{folder.archive.name}*"))):
        return []
    (aside := folder.store / f"archive-{time.time_ns()}").mkdir()
    for path in files:
        path.rename(aside / path.name)
    return [f"Moved the archive to {aside}."]


def _list_what_is_there(folder: Folder) -> str:
    parts = manifest.present(folder.journal)
    bases = [part for part in parts if not part.is_increment]
    numbers = [part.number for part in parts if part.is_increment]
    has_gap = bool(numbers) and numbers != list(range(numbers[0], numbers[-1] + 1))
    if len(bases) != 1 or has_gap:
        names = ", ".join(part.name for part in parts) or "none"
        raise CannotRun(
            f"The files in {folder.journal} ({names}) are not one base and the increments that"
            " follow it, so they cannot be repaired. Restore a backup into a new --data folder."
        )
    if (old := folder.journal / manifest.NAME).exists():
        old.rename(folder.store / f"manifest-{time.time_ns()}")
    manifest.write(folder.journal, parts)
    return f"Listed {', '.join(part.name for part in parts)} in a new manifest."
