"""`fivefold tournament`, and the history of one."""

from collections.abc import Iterator
from typing import Any

import rich_click as click

from fivefold.api import tournaments as api
from fivefold.api.views import Player
from fivefold.features.moderation import tournaments
from fivefold.features.players import accounts
from fivefold.features.tournaments import history, lists
from fivefold.features.tournaments.state import Tournament
from fivefold.store.opening import Store
from fivefold_ops.cli import runner
from fivefold_ops.io import output
from fivefold_ops.settings import acting, options
from fivefold_ops.settings.acting import act_of
from fivefold_ops.settings.options import option


@click.group()
def tournament() -> None:
    """Lists, cancels and renames tournaments. `history` and `audit` take them too."""


@tournament.command("list")
@option("--limit", "How many to show.", type=click.IntRange(1), default=100)
@options.store
def list_tournaments(limit: int, **given: Any) -> None:
    """Lists tournaments, the newest first."""
    page = runner.on_store(given, lambda store: tournaments.page(store, lists.ALL, "", limit))
    rows = ((t.id, t.name, t.format, t.status, t.entrants, t.organiser.name) for t in page.items)
    table = output.table(("id", "name", "format", "status", "players", "organiser"), rows)
    output.result(page, table if page.items else "There are no tournaments.")


@tournament.command()
@click.argument("id")
@acting.required_reason
@options.store
def cancel(id: str, **given: Any) -> None:
    """Ends a tournament with no winner, and removes its name. Its games in play go on."""
    from fivefold_game.service import sending_with_stand_in

    async def run(store: Store) -> api.Tournament:
        async with sending_with_stand_in(store) as sender:
            return await _view(store, await tournaments.cancel(store, sender, act_of(given), id))

    done = runner.on_store(given, run)
    output.result(done, f"Tournament {done.id} is cancelled, and its name is removed.")


@tournament.command()
@click.argument("id")
@click.argument("name")
@acting.reason
@options.store
def rename(id: str, name: str, **given: Any) -> None:
    """Gives a tournament another name everywhere, also after its end."""

    async def run(store: Store) -> api.Tournament:
        return await _view(store, await tournaments.rename(store, act_of(given), id, name))

    done = runner.on_store(given, run)
    output.result(done, f"Tournament {done.id} is now {done.name}.")


async def _view(store: Store, tournament: str) -> api.Tournament:
    return await tournaments.view(store, await history.read(store, tournament), unmasked=True)


async def show_history(store: Store, then: Tournament, versions: int) -> None:
    shown = await tournaments.view(store, then, unmasked=True)
    events = await tournaments.public_events(store, then.id, then.history, 0)
    joined = [event.player for event in events if isinstance(event, api.PlayerJoined)]
    players = await accounts.players(store, [then.created.organiser, *joined], unmasked=True)
    lines = ((one.version, one.at, text) for one in events for text in _tell(one, players))
    rows = (
        (one.rank, one.player.name, one.points, one.buchholz, one.sonneborn_berger, one.wins)
        for one in shown.standings
    )
    voided = [one.game or "" for pairings in shown.rounds for one in pairings if one.voided]
    cheats = [one.player.name for one in shown.standings if one.why_out == "disqualified"]
    output.result(
        {"tournament": shown, "events": events, "players": list(players.values())},
        f"{shown.name} ({shown.format}, {shown.rules}) at version {shown.version} of {versions}",
        "",
        output.table(("version", "time", "what happened"), lines),
        "",
        output.table(("rank", "player", "points", "Buchholz", "Sonneborn-Berger", "wins"), rows),
        *([f"Voided since: {', '.join(voided)}."] if voided else []),
        *([f"Disqualified since: {', '.join(cheats)}."] if cheats else []),
    )


def _tell(event: api.TournamentEvent, players: dict[str, Player]) -> Iterator[str]:
    def name(player: str | None) -> str:
        return players[player].name if player else "Nobody"

    def pairing(one: api.Pairing) -> str:
        return f"{' against '.join(map(name, one.players))}: {one.game or 'a bye'}"

    match event:
        case api.TournamentCreated():
            yield f"{name(event.organiser)} organised it"
        case api.PlayerJoined():
            yield f"{name(event.player)} joined"
        case api.PlayerLeft():
            how = "was barred" if event.barred else "missed a game" if event.absent else "left"
            yield f"{name(event.player)} {how}"
        case api.TournamentStarted():
            yield "It started"
        case api.PlayersSeeded():
            seeds = enumerate(zip(event.seeds, event.ratings, strict=True), 1)
            yield from (f"Seed {n}: {name(one)}, {rating:.0f}" for n, (one, rating) in seeds)
        case api.RoundStarted():
            yield from (f"Round {event.round}: {pairing(one)}" for one in event.pairings)
        case api.GameDecided():
            yield f"{name(event.winner)} won {event.game}"
        case api.TieReplayed():
            yield f"Replay: {pairing(event.pairing)}"
        case api.TournamentFinished():
            yield f"It finished ({event.ending}). {name(event.winner)} won"
        case api.TournamentCancelled():
            yield f"It was cancelled ({event.ending})"
