"""The `fivefold` command. Exit 0: fine. 1: a check found a fault. 2: it could not run."""

import io
import os
import sys
import traceback
from typing import NoReturn

import rich_click as click

from fivefold import __version__
from fivefold.api.problems import Refusal
from fivefold.runtime.process import LIFELINE
from fivefold.store.errors import StoreError
from fivefold_ops.cli import (
    audit,
    backup,
    clock,
    games,
    history,
    imports,
    mirror,
    operators,
    player,
    recovery,
    replicas,
    rules,
    serve,
    simulate,
    site,
    status,
    tournaments,
    webhooks,
)
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import children, output

_COMMANDS = (
    *serve.COMMANDS,
    simulate.simulate,
    *games.COMMANDS,
    history.history,
    imports.import_,
    mirror.mirror,
    *audit.COMMANDS,
    *backup.COMMANDS,
    *recovery.COMMANDS,
    replicas.replica,
    *clock.COMMANDS,
    player.player,
    *operators.COMMANDS,
    rules.rules,
    site.site,
    tournaments.tournament,
    webhooks.webhook,
    *status.COMMANDS,
)


@click.group(commands=_COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="fivefold")
@click.pass_context
def fivefold(context: click.Context) -> None:
    """A server for General and Yahtzee. Every option is also a FIVEFOLD_* variable."""
    # A service that `up` has started again goes by the name of the fork that it replaces.
    if LIFELINE in os.environ and context.invoked_subcommand:
        children.show_as(context.invoked_subcommand)


def main() -> NoReturn:
    # Names may be in any script, whatever the terminal's encoding.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(fivefold.main(prog_name="fivefold", standalone_mode=False) or 0)
    except click.ClickException as error:
        if not output.wants_json():
            error.show()
            sys.exit(2)
        reason = error.format_message()
    except click.Abort:
        reason = "Interrupted."
    except BrokenPipeError:
        # The reader has gone; Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(2)
    except (CannotRun, StoreError, OSError) as error:
        reason = str(error)
    except Refusal as refusal:
        reason = refusal.detail
    except Exception as error:
        traceback.print_exc()
        reason = f"Unexpected {type(error).__name__}: {error}"
    output.error(reason)
    sys.exit(2)
