"""What each mail says. The words are in the languages' files, under `mail.`."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec.structs import asdict

from fivefold.features.players.account import Account
from fivefold.site.branding import Branding

Page = Literal["reset", "confirm"]
"""The page of the site that a mailed link opens."""


class Letter(NamedTuple):
    what: str
    """For the log."""
    subject: str
    text: str
    unsubscribe_url: str = ""


class Waiting(NamedTuple):
    """A game that waits for a player."""

    game: str
    kind: Literal["turn", "challenge"]
    since: int
    others: tuple[str, ...]


class Letters:
    def __init__(self, url: str, branding: Branding) -> None:
        self._url = url
        self._branding = branding

    def link(self, page: Page, name: str, code: str, language: str) -> Letter:
        say, link = self._branding.say, f"{self._url}/#/{page}/{code}"
        text = say(language, f"mail.{page}.text", link=link, name=name)
        subject = say(language, f"mail.{page}.subject")
        return self._letter(f"{page} link", language, subject, [text])

    def address_changed(self, name: str) -> Letter:
        """Is in every language, since whoever changed the address may not be whoever reads this."""
        say, codes = self._branding.say, list(self._branding.languages)
        subjects = dict.fromkeys(say(code, "mail.moved.subject") for code in codes)
        texts = [say(code, "mail.moved.text", name=name, link=self._url) for code in codes]
        return self._letter(
            "notice of a new address", codes[0], " / ".join(subjects), list(dict.fromkeys(texts))
        )

    def reminder(
        self, account: Account, waiting: Sequence[Waiting], names: dict[str, str]
    ) -> Letter:
        say, language, code = self._branding.say, account.reminders, account.unsubscribe_code
        parts = []
        for one in waiting:
            others = ", ".join(names[other] for other in one.others)
            heading = say(language, f"mail.reminder.{one.kind}", names=others)
            parts.append(f"{heading}\n{self._url}/#/game/{one.game}")
        parts.append(f"{say(language, 'mail.reminder.stop')}\n{self._url}/#/unsubscribe/{code}")
        subject = say(language, "mail.reminder.subject", count=len(waiting))
        letter = self._letter("reminder", language, subject, parts)
        return letter._replace(unsubscribe_url=f"{self._url}/v1/unsubscribe/{code}")

    def _letter(self, what: str, language: str, subject: str, paragraphs: list[str]) -> Letter:
        """Signs the text with the owner's links, if there are any."""
        links = [
            f"{self._branding.say(language, f'links.{kind}')}: {link.removeprefix('mailto:')}"
            for kind, link in asdict(self._branding.links).items()
            if link
        ]
        signature = ["\n".join(["-- ", self._branding.name, *links])] if links else []
        return Letter(what, " ".join(subject.split()), "\n\n".join(paragraphs + signature) + "\n")
