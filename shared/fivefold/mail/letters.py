"""What each mail says, in each language."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from fivefold.features.players.account import Account

Page = Literal["reset", "confirm"]
LANGUAGES = ("en", "bg")

# By the page of the site that the link opens.
_LINKS = {
    "reset": {
        "en": (
            "Your Fivefold password",
            "Open this link within an hour to choose a new password:\n\n{link}\n\n"
            "If you did not ask for it, do nothing, and your password stays as it is.\n",
        ),
        "bg": (
            "Вашата парола за Fivefold",
            "Отворете тази връзка до един час, за да изберете нова парола:\n\n{link}\n\n"
            "Ако не сте я поискали, не правете нищо и паролата ви остава същата.\n",
        ),
    },
    "confirm": {
        "en": (
            "Confirm your address for Fivefold",
            "Open this link within three days to confirm your e-mail address:\n\n{link}\n\n"
            "It is for the player {name}. "
            "If you did not give this address to Fivefold, do nothing.\n",
        ),
        "bg": (
            "Потвърдете адреса си за Fivefold",
            "Отворете тази връзка до три дни, за да потвърдите имейла си:\n\n{link}\n\n"
            "Тя е за играча {name}. "
            "Ако не сте давали този адрес на Fivefold, не правете нищо.\n",
        ),
    },
}
# In both languages, since whoever changed the address may not be whoever reads this.
_MOVED = (
    "Your Fivefold address has changed / Адресът ви във Fivefold е сменен",
    "The player {name} now has another e-mail address, so this one no longer signs in or gets "
    "mail. If you did not change it, write to whoever runs {site} at once.\n\n"
    "Играчът {name} вече има друг имейл, затова с този не се влиза и на него не се получават "
    "писма. Ако не сте го сменили вие, пишете веднага на екипа на {site}\n",
)
_REMINDER = {
    "en": {
        "subject": "Your move in Fivefold",
        "turn": "It is your turn against {names}:",
        "challenge": "{names} waits for your answer to a challenge:",
        "stop": "You asked for these reminders. To stop them, open this link:",
    },
    "bg": {
        "subject": "Ваш ред е във Fivefold",
        "turn": "Ваш ред е в играта срещу {names}:",
        "challenge": "{names} чака отговора ви на предизвикателство:",
        "stop": "Поискали сте тези напомняния. За да ги спрете, отворете тази връзка:",
    },
}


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


def language_of(typed: str) -> str:
    language = typed.strip().lower()[:2]
    return language if language in LANGUAGES else "en"


def link(site: str, page: Page, name: str, code: str, language: str) -> Letter:
    subject, text = _LINKS[page][language_of(language)]
    return Letter(f"{page} link", subject, text.format(link=f"{site}/#/{page}/{code}", name=name))


def address_changed(site: str, name: str) -> Letter:
    subject, text = _MOVED
    return Letter("notice of a new address", subject, text.format(name=name, site=site))


def reminder(
    site: str, account: Account, waiting: Sequence[Waiting], names: dict[str, str]
) -> Letter:
    words, code = _REMINDER[language_of(account.reminders)], account.unsubscribe_code
    parts = [
        words[one.kind].format(names=", ".join(names[other] for other in one.others))
        + f"\n{site}/#/game/{one.game}"
        for one in waiting
    ]
    text = "\n\n".join([*parts, f"{words['stop']}\n{site}/#/unsubscribe/{code}\n"])
    return Letter("reminder", words["subject"], text, f"{site}/v1/unsubscribe/{code}")
