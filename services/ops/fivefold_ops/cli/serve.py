"""`fivefold up`, and the services one by one."""

import signal
from functools import partial
from typing import Any

import rich_click as click

from fivefold.runtime import logs
from fivefold.runtime.process import run_service
from fivefold.store.opening import Store
from fivefold_ops.io import output
from fivefold_ops.launcher import services
from fivefold_ops.settings import backups, options, parsers
from fivefold_ops.settings.boards import boards_of
from fivefold_ops.settings.options import Typed, option

_SWITCH = {"type": options.SWITCH, "default": "on", "metavar": "on|off"}

_mail_options = options.together(
    option(
        "--public-url", "The site's address, for e-mails.", type=Typed("url", parsers.web_address)
    ),
    option("--smtp-url", "Turns mail on."),
    option("--mail-from", "The sender of e-mails.", type=Typed("sender", parsers.sender)),
    option("--site", "A folder with your name, logo, links and languages.", type=options.PATH),
)
_remind_after = option(
    "--remind-after",
    "Seconds that a game waits for a player before a reminder.",
    type=click.IntRange(1, 10**7),
    default=3600,
)
_gateway_options = options.together(
    option("--host", "The address to listen on.", default="127.0.0.1", show_default=True),
    option("--port", "0 picks a free one.", type=click.IntRange(0, 65535), default=8000),
    option("--rate-limits", "Off for load tests and private installs.", **_SWITCH),
    option("--rates", "Such as guests=120/60,commands=1000/10.", type=Typed("list", parsers.rates)),
    option("--captcha", "Whether registering needs one.", **_SWITCH),
    option("--guests", "Whether people may play as guests.", **_SWITCH),
    option("--registration", "Whether people may register.", **_SWITCH),
    option(
        "--access",
        "Who may read games, players, boards and feeds.",
        type=options.word("public", "members"),
        default="public",
    ),
    option(
        "--trusted-proxies",
        "Addresses or networks whose X-Forwarded-For counts.",
        type=Typed("list", parsers.networks),
    ),
    option(
        "--cors-origins", "Sites that may call the API, or *.", type=Typed("list", parsers.origins)
    ),
    option(
        "--oidc-issuer",
        "The OpenID Connect provider whose ID tokens sign players in, or its discovery address.",
        type=Typed("url", parsers.web_address),
    ),
    option(
        "--oidc-audience",
        "The client ids that those tokens may be for.",
        type=Typed("list", parsers.words),
    ),
    option(
        "--max-in-flight",
        "Unanswered commands, past which more are refused.",
        type=click.IntRange(1),
        default=5000,
    ),
    option(
        "--max-watches",
        "Open streams and watches, past which the address that holds most loses some.",
        type=click.IntRange(1),
        default=20_000,
    ),
    option(
        "--send-timeout",
        "Seconds after which a subscriber that takes nothing is dropped.",
        type=click.IntRange(1, 3600),
        default=30,
    ),
)
_worker_options = options.together(
    option(
        "--metrics-port", "Serve /metrics and /healthz on this port.", type=click.IntRange(1, 65535)
    ),
    option("--metrics-host", "The address for --metrics-port.", default="127.0.0.1"),
)
_archive_after = option(
    "--archive-after",
    "Seconds that an ended game stays in Redis, unless memory runs short.",
    type=click.IntRange(0, 10**9),
    default=3600,
)
_sleep_after = option(
    "--sleep-after",
    "Seconds that an idle game with no running clock stays in Redis, unless memory runs short.",
    type=click.IntRange(0, 10**9),
    default=86400,
)
_service_options = options.together(
    options.store, _archive_after, _sleep_after, options.new_store, options.logging
)
_from_up = option("--worker-metrics", "", type=options.PATH, hidden=True)


@click.command()
@_gateway_options
@_mail_options
@_service_options
@option(
    "--max-memory",
    "The embedded store's limit.",
    type=Typed("size", parsers.memory),
    show_default="half of this machine's",
)
@option(
    "--min-free-disk",
    "With less left, the embedded store takes no writes.",
    type=Typed("size", parsers.size),
    default="64MB",
)
@option("--bots", "Whether to run the bot service.", **_SWITCH)
@option("--delivery", "Whether to run the delivery service.", **_SWITCH)
@_remind_after
@backups.schedule
@options.plugins
def up(**given: Any) -> None:
    """Runs all services, on the embedded store unless --redis-url is given."""
    # A KeyboardInterrupt can be lost in a fork. Until the loop runs, there is nothing to clean up.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    from fivefold_ops.launcher.up import run

    def check_backup_folder(store: Store) -> None:
        """A site that cannot be backed up must say so now, and not only in its log."""
        if given["backup_into"]:
            from fivefold_ops.backup.folder import Folder

            (folder := Folder(given["backup_into"])).prepare()
            folder.check_is_for(store.id)

    _start_logging("up", given)
    run(given, check_backup_folder)


@click.command()
@_gateway_options
@_mail_options
@_service_options
@_from_up
@option("--listen-fd", "", type=int, hidden=True)
def gateway(**given: Any) -> None:
    """Runs one gateway: HTTP, WebSocket and the web client."""
    _start_logging("gateway", given)
    run_service(services.gateway(given))


@click.command()
@_worker_options
@_service_options
@_from_up
def game(**given: Any) -> None:
    """Runs one game worker: commands in, events out."""
    from fivefold_game.service import running

    _start_logging("game", given)
    run_service(services.worker("game", running, given))


@click.command()
@_worker_options
@_service_options
@_from_up
@options.plugins
def ranking(**given: Any) -> None:
    """Runs one ranking worker: events in, standings out."""
    from fivefold_ranking.service import running

    _start_logging("ranking", given)
    serving = partial(
        running,
        archive_after=given["archive_after"],
        sleep_after=given["sleep_after"],
        boards=boards_of(given),
    )
    run_service(services.worker("ranking", serving, given))


@click.command()
@_mail_options
@_remind_after
@_worker_options
@_service_options
@_from_up
def delivery(**given: Any) -> None:
    """Runs one delivery worker: webhooks, reminders, and mail that has to be tried again."""
    from fivefold_delivery.service import running

    _start_logging("delivery", given)
    serving = partial(running, postman=services.postman(given), remind_after=given["remind_after"])
    run_service(services.worker("delivery", serving, given))


@click.command()
@option(
    "--url",
    "The gateway to play through.",
    type=Typed("url", parsers.web_address),
    default="http://127.0.0.1:8000",
    show_default=True,
)
@_worker_options
@_service_options
@_from_up
def bot(**given: Any) -> None:
    """Runs the three bots. The store gives them their tokens, and nothing else."""
    from fivefold_ops.launcher import bots

    _start_logging("bot", given)
    run_service(bots.run(given))


def _start_logging(service: str, given: dict[str, Any]) -> None:
    form = given["log_format"]
    logs.configure(service, given["log_level"], "json" if output.wants_json() else form)


COMMANDS = (up, gateway, game, ranking, delivery, bot)
