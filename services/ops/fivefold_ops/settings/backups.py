"""The settings of a folder of backups, which `backup` and `up` share."""

from typing import Any

import rich_click as click

from fivefold_ops.settings.options import PATH, option, together

DEFAULT_KEEP = 48
KEEP: dict[str, Any] = {
    "type": click.IntRange(1),
    "metavar": "N",
    "show_default": f"{DEFAULT_KEEP}, or more if the last backup kept more",
}
SECONDS = click.IntRange(1, 10**8)

schedule = together(
    option("--backup-into", "Add backups to this folder.", type=PATH, metavar="FOLDER"),
    option("--backup-every", "Seconds between those backups.", type=SECONDS, default=3600),
    option("--backup-keep", "How many of them to keep.", **KEEP),
)
