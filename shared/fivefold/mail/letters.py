"""What each mail says. The words are in the languages' files, under `mail.`."""

import re
from collections.abc import Sequence
from html import escape
from typing import Literal, NamedTuple

from msgspec.structs import asdict

from fivefold.features.players.account import Account
from fivefold.site.branding import Branding

Page = Literal["reset", "confirm"]
"""The page of the site that a mailed link opens."""

_HTML = """<!doctype html>
<html lang="{code}" dir="{direction}"><body>
<p><img src="{logo}" alt="{name}" height="48"></p>
<p>{body}</p>
</body></html>
"""


class Letter(NamedTuple):
    what: str
    """For the log."""
    subject: str
    text: str
    unsubscribe_url: str = ""
    html: str = ""
    """The same text under the site's logo, if it has one."""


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
        return self._letter(f"{page} link", language, subject, [text], [link])

    def address_changed(self, name: str) -> Letter:
        """Is in every language, since whoever changed the address may not be whoever reads this."""
        say, codes = self._branding.say, list(self._branding.languages)
        subjects = dict.fromkeys(say(code, "mail.moved.subject") for code in codes)
        texts = [say(code, "mail.moved.text", name=name, link=self._url) for code in codes]
        subject, paragraphs = " / ".join(subjects), list(dict.fromkeys(texts))
        return self._letter("notice of a new address", codes[0], subject, paragraphs, [self._url])

    def reminder(
        self, account: Account, waiting: Sequence[Waiting], names: dict[str, str]
    ) -> Letter:
        say, language, code = self._branding.say, account.reminders, account.unsubscribe_code
        headings = {}
        for one in waiting:
            others = ", ".join(names[other] for other in one.others)
            heading = say(language, f"mail.reminder.{one.kind}", names=others)
            headings[f"{self._url}/#/game/{one.game}"] = heading
        headings[f"{self._url}/#/unsubscribe/{code}"] = say(language, "mail.reminder.stop")
        parts = [f"{heading}\n{link}" for link, heading in headings.items()]
        subject = say(language, "mail.reminder.subject", count=len(waiting))
        letter = self._letter("reminder", language, subject, parts, list(headings))
        return letter._replace(unsubscribe_url=f"{self._url}/v1/unsubscribe/{code}")

    def _letter(
        self, what: str, language: str, subject: str, paragraphs: list[str], urls: list[str]
    ) -> Letter:
        """Signs the text with the owner's links, if there are any. `urls` are those in the text."""
        own = {kind: link for kind, link in asdict(self._branding.links).items() if link}
        lines = [
            f"{self._branding.say(language, f'links.{kind}')}: {link.removeprefix('mailto:')}"
            for kind, link in own.items()
        ]
        signature = ["\n".join(["-- ", self._branding.name, *lines])] if own else []
        text = "\n\n".join(paragraphs + signature)
        html = self._html(language, text, [*urls, *own.values()]) if self._branding.logo else ""
        return Letter(what, " ".join(subject.split()), text + "\n", html=html)

    def _html(self, language: str, text: str, urls: list[str]) -> str:
        """Only `urls` become links, so a player's name never does."""
        targets = {escape(url.removeprefix("mailto:")): escape(url) for url in urls}
        any_url = "|".join(map(re.escape, sorted(targets, key=len, reverse=True)))
        body = re.sub(any_url, lambda at: f'<a href="{targets[at[0]]}">{at[0]}</a>', escape(text))
        written_in = self._branding.languages[self._branding.language_of(language)]
        return _HTML.format(
            code=written_in.code,
            direction=written_in.direction,
            logo=escape(f"{self._url}/static/site/logo.svg"),
            name=escape(self._branding.name),
            body=body.replace("\n", "<br>\n"),
        )
