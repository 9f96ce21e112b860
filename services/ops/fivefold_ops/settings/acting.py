"""Who runs a command, and why, for the record."""

import os
import pwd

from fivefold.api.operators import ActionType
from fivefold.features.moderation import record
from fivefold.features.moderation.actions import Act, clean_reason
from fivefold.store.errors import StoreDown
from fivefold.store.opening import Store
from fivefold_ops.io import output
from fivefold_ops.settings.options import option
from fivefold_ops.settings.store_options import Options

reason = option("--reason", "Why. It goes into the record.", metavar="TEXT")
required_reason = option("--reason", "Why. It goes into the record.", metavar="TEXT", required=True)


def act_of(given: Options) -> Act:
    typed = given.get("reason")
    return Act(_system_user(), "command", "" if typed is None else clean_reason(typed))


async def note_reading(store: Store, given: Options, kind: ActionType, target: str = "") -> None:
    """Records that an operator has read something, or warns if the store takes no writes."""
    try:
        await record.note(store, act_of(given), kind, target)
    except StoreDown as error:
        output.warning(f"This may be missing from the record. {error}")


def _system_user() -> str:
    try:
        user = pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        user = f"uid {os.getuid()}"
    # Anyone can set the variable, so it only adds to the name that the system gives.
    caller = os.environ.get("SUDO_USER", "")
    return f"{user} (sudo by {caller[:32]})" if caller.isprintable() and caller else user
