"""Which names and e-mail addresses are taken as they are typed, and which are refused."""

import re
import unicodedata

from fivefold import logins
from fivefold.api.bodies import invalid

MIN_NAME, MAX_NAME, MAX_EMAIL = 2, 32, 254

# These show nothing, though Unicode files them as letters, marks or symbols.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\ufffc"
    "\U0001d159\U000e0100-\U000e01ef]"
)
# Cyrillic and Greek letters and digits, and the Latin letters that they pass for.
_LOOKALIKES = str.maketrans("аеорсухѕтвԁɡɢυսοτβεα0351|", "aeopcyxstbdgguuotbeaoesll")
_RESERVED = re.compile(
    r"^(guest|гoct)(\b|\d|_)|(\b|_)(bot|бot)(\b|\d|_)|^deleted ?playe[rг]|^изtpиt ?игpaч"
)
_WORD = r"[^\s@<>()\[\],;:\\\".]+"
_EMAIL = re.compile(rf"{_WORD}(\.{_WORD})*@{_WORD}(\.{_WORD})+")


def guest_name(player: str) -> str:
    return f"Guest {player[:5]}"


def clean_name(text: str) -> str:
    name = re.sub(" +", " ", _visible("name", text))
    folded = logins.fold(name)
    if not MIN_NAME <= len(name) <= MAX_NAME:
        raise invalid("name", f"must have {MIN_NAME} to {MAX_NAME} characters")
    if "@" in folded:
        raise invalid("name", "cannot contain @, which marks an e-mail address")
    if not any(character.isalnum() for character in name):
        raise invalid("name", "needs a letter or a digit")
    if any(_RESERVED.search(form) for form in _skeletons(folded)):
        raise invalid("name", "could pass for a guest's or a bot's; pick another")
    return name


def clean_email(text: str) -> str:
    email = _visible("email", text)
    if len(email) > MAX_EMAIL or not _EMAIL.fullmatch(email) or "=?" in email:
        raise invalid("email", "must be one address, such as name@example.com")
    return email


def _visible(field: str, text: str) -> str:
    text = unicodedata.normalize("NFC", text.lstrip("\ufeff").strip(" \t\r\n"))
    for character in text:
        category = unicodedata.category(character)
        if category[0] == "C" or category in ("Zl", "Zp") or _BLANK.match(character):
            raise invalid(field, f"has the invisible or control character U+{ord(character):04X}")
    return re.sub(r"\s", " ", text).strip()


def _skeletons(folded: str) -> tuple[str, str]:
    """Without accents or look-alikes: once with its digits read as letters, once as digits."""
    bare = "".join(c for c in unicodedata.normalize("NFD", folded) if not unicodedata.combining(c))
    return bare.translate(_LOOKALIKES), re.sub(r"\d", "9", bare).translate(_LOOKALIKES)
