"""Making, showing and closing reports."""

from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext

from fivefold import times
from fivefold.api import reports as views
from fivefold.api.operators import Action
from fivefold.api.problems import Refusal, no_such
from fivefold.engine.idempotency import idempotency_hash, new_key
from fivefold.engine.sender import Awaited, Sender
from fivefold.features.games.decide import check_known
from fivefold.features.games.history import read_events
from fivefold.features.games.state import fold
from fivefold.features.moderation import record
from fivefold.features.moderation.actions import Act
from fivefold.features.players import accounts
from fivefold.features.reports import texts
from fivefold.features.reports.commands import Close, Make
from fivefold.features.reports.decide import check_game, check_reporter
from fivefold.features.reports.events import Subject
from fivefold.features.reports.history import PARTITION, REPORT
from fivefold.features.reports.state import Report, id_for, is_id
from fivefold.store.opening import Store


async def make(
    store: Store,
    sender: Sender,
    reporter: str,
    subject: Subject,
    text: str,
    key: str | None,
    if_new: Callable[[], AbstractAsyncContextManager[None]],
) -> str:
    """Gives the id of a new report, or of the one that this repeats.

    A new one is made inside `if_new`, which may refuse it.
    """
    await _check_subject(store, reporter, subject)
    earlier = 0
    while True:
        report = await REPORT.read(store, id_for(reporter, subject, earlier))
        try:
            # A closed one is asked too, since a retry's key may have made it.
            async with nullcontext() if report.history else if_new():
                await _ask_to_make(sender, report.id, reporter, Make(subject, earlier), key)
            break
        except Refusal as refusal:
            if refusal.code != "not_open":
                raise
        earlier += 1
    if text:
        await texts.add(store.connection, reporter, report.id, text)
    return report.id


async def close(store: Store, sender: Sender, act: Act, typed: str) -> Report:
    """Closing a closed report changes nothing, and is not recorded."""
    report_id = typed.strip().lower()
    if not (is_id(report_id) and (report := await REPORT.read(store, report_id)).history):
        raise no_such("report")
    if report.ended:
        return report
    await record.note(store, act, "close_report", report_id)
    await sender.ask(PARTITION, report_id, "", Close(), new_key())
    return await REPORT.read(store, report_id)


async def show(store: Store, reports: Sequence[Report]) -> list[views.Report]:
    """As operators see them."""
    named = {who for one in reports for who in (one.made.reporter, one.made.subject.player)}
    players = await accounts.players(store, named, unmasked=True)
    return [
        views.Report(
            id=one.id,
            reporter=players[one.made.reporter],
            player=players[one.made.subject.player],
            kind=one.made.subject.kind,
            game=one.made.subject.game,
            text=text,
            status="closed" if one.ended else "open",
            created_at=times.to_text(one.made.at),
            closed_at=times.to_text(one.history[-1].at) if one.ended else None,
        )
        for one, text in zip(reports, await texts.read(store.connection, reports), strict=True)
    ]


async def name_reported(store: Store, actions: Sequence[Action]) -> None:
    """Adds the reported player to each action that closed a report."""
    closings = [one for one in actions if one.type == "close_report"]
    states = await REPORT.read_many(store, [one.target for one in closings])
    about = {
        report_id: report.made.subject.player
        for report_id, report in states.items()
        if isinstance(report, Report) and report.history
    }
    players = await accounts.players(store, about.values(), unmasked=True)
    for one in closings:
        if one.target in about:
            one.player = players[about[one.target]]


async def _check_subject(store: Store, reporter: str, subject: Subject) -> None:
    check_reporter(reporter, subject)
    if not await accounts.get(store, subject.player):
        raise no_such("player")
    if subject.game is not None:
        game = fold(subject.game, await read_events(store, subject.game))
        check_known(game, reporter)
        check_game(subject, game.players)


async def _ask_to_make(
    sender: Sender, report: str, reporter: str, command: Make, key: str | None
) -> None:
    """Unlike `Sender.ask`, it has the key remembered even if the report was open already."""
    hashed, answer = idempotency_hash(reporter, report, key or new_key(), command), Awaited()
    sender.send(PARTITION, report, reporter, hashed, command, keyed=bool(key), done=answer)
    await answer.reply()
