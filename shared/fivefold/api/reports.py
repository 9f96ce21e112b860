"""What the routes for reports take and answer."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from fivefold.api import fields
from fivefold.api.bodies import Body, Word
from fivefold.api.fields import doc
from fivefold.api.views import Player
from fivefold.features.reports.events import Kind, Subject

MAX_TEXT = 1000

Status = Literal["open", "closed"]
_KIND = doc("What it is about: the player's play, their name, or something else.")


@fields.example(player="4f2k9qv0c7m1e", kind="name", text="The name is an insult.")
class ReportBody(Body, kw_only=True):
    player: Annotated[Word, doc("The id of the player whom you report.")]
    kind: Annotated[Kind, _KIND]
    game: Annotated[Word, doc("The id of a game that this player was in.")] | None = None
    text: (
        Annotated[
            str,
            Meta(max_length=MAX_TEXT),
            doc(f"What happened, in up to {MAX_TEXT} characters. Only operators read it."),
        ]
        | None
    ) = None

    def subject(self) -> Subject:
        game = (self.game or "").strip().lower()
        return Subject(self.player.strip().lower(), self.kind, game or None)


class ReportReceipt(Struct):
    id: Annotated[str, doc("The report's id. A repeat gets the same one.")]


class Report(Struct):
    id: fields.Id
    reporter: Annotated[Player, doc("Who made it.")]
    player: Annotated[Player, doc("Whom it is about.")]
    kind: Annotated[Kind, _KIND]
    game: Annotated[str | None, doc("The id of the game that it is about; null for none.")]
    text: Annotated[
        str | None, doc("The reporter's words; null if there were none, or the reporter is erased.")
    ]
    status: Annotated[Status, doc("It is open until a moderator closes it.")]
    created_at: fields.CreatedAt
    closed_at: Annotated[str | None, doc("When it was closed; null while it is open.")]
