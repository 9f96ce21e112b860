"""When two names or e-mail addresses are the same, and which words a search finds them by.

Stored keys depend on this, so nothing here may vary with Python's own Unicode tables.
"""

import re
from contextlib import suppress
from functools import lru_cache

import unicodedata2  # type: ignore[import-not-found]

_MAX_WORDS, _MAX_SEARCHED = 16, 64

# They choose a glyph or a direction, or show nothing, so people type a name with or without them.
_IGNORED = re.compile(
    "[\u00ad\u034f\u061c\u0640\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u2069"
    "\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef]"
)
# What one keyboard types where another types something else.
_SWAPPED = str.maketrans(
    {
        **dict.fromkeys("`´‘’‛′ʹʻʼ\u05f3", "'"),
        **dict.fromkeys("“”„‟«»″\u05f4", '"'),
        **dict.fromkeys("‐‑‒–—―−\u05be", "-"),
        "\u064a": "\u06cc",  # Arabic and Persian yeh
        "\u0643": "\u06a9",  # and kaf
        **dict(zip("şţŞŢ", "șțȘȚ", strict=True)),
    }
)
# Older keyboards type each of these Malayalam letters as a consonant, a virama and a joiner.
_CHILLUS = {f"{base}\u0d4d\u200d": one for base, one in zip("ണനരലളക", "ൺൻർൽൾൿ", strict=True)}
_OLD_CHILLU = re.compile("|".join(_CHILLUS))
# Accents, and the vowel points of Hebrew and Arabic. Other scripts' marks are parts of letters.
_ACCENTS = re.compile(
    "(?<!и)\u0306|[\u0300-\u0305\u0307-\u036f\u0591-\u05c7\u064b-\u065f\u0670\u1dc0-\u1dff]"
)
_PLAIN_LETTERS = str.maketrans(
    dict(zip("øłđðħŧə", "olddhte", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"}
)


def normalize(form: str, text: str) -> str:
    normal: str = unicodedata2.normalize(form, text)
    return normal


def category(character: str) -> str:
    found: str = unicodedata2.category(character)
    return found


def plain(text: str) -> str:
    """Spells text as it looks, in the characters that any keyboard would give."""
    text = _IGNORED.sub("", _OLD_CHILLU.sub(lambda match: _CHILLUS[match[0]], text))
    # Swapped before NFKC, which splits some of them up, and after it, since it makes others.
    text = normalize("NFKC", text.translate(_SWAPPED)).translate(_SWAPPED)
    return " ".join(text.split())


def fold(name: str) -> str:
    """The same for every way to type one name. Accents count: José is not Jose."""
    folded = "".join(map(_fold_character, normalize("NFD", plain(name))))
    # I is the capital of the dotless i in Turkish and of i elsewhere, so all four are one letter.
    return plain(re.sub("i\u0307+", "i", folded.replace("ı", "i")))


def fold_login(login: str) -> str:
    """A name's fold, or an e-mail address's with its domain in Unicode."""
    local, at, domain = fold(login).rpartition("@")
    if not at:
        return domain
    return f"{local}@{'.'.join(map(_unicode_label, re.split('[.。]', domain)))}"


def fold_case(login: str) -> str:
    """Ignores only case, stray spaces and normal form, so it tells apart more than `fold` does."""
    folded = normalize("NFKC", normalize("NFKC", login).casefold())
    return " ".join(folded.replace("\ufeff", "").split())


def without_accents(text: str) -> str:
    return normalize("NFC", _ACCENTS.sub("", normalize("NFD", text)))


def search_keys(name: str) -> list[str]:
    """The name from each of its words on. A search finds it by the start of any of them."""
    words = _words(name)
    starts = range(min(len(words), _MAX_WORDS))
    return sorted({"".join(words[start:])[:_MAX_SEARCHED] for start in starts})


def search_prefix(typed: str) -> str:
    return "".join(_words(typed))[:_MAX_SEARCHED]


def _words(text: str) -> list[str]:
    spaced = []
    for character in without_accents(fold(text)).translate(_PLAIN_LETTERS):
        kind = category(character)
        if kind == "So" or unicodedata2.name(character, "").startswith("CJK"):
            spaced.append(f" {character} ")
        else:
            spaced.append(character if kind[0] in "LMN" else " ")
    return "".join(spaced).split()


@lru_cache(maxsize=4096)
def _fold_character(character: str) -> str:
    kind, folded = category(character), character.casefold()
    if kind == "Nd":
        return str(unicodedata2.decimal(character))
    if kind == "Lu" and folded == character and character.lower() == character:
        # A capital that is newer than this Python. Its name gives what a later Python would.
        with suppress(KeyError):
            small: str = unicodedata2.lookup(
                unicodedata2.name(character).replace("CAPITAL", "SMALL")
            )
            return small
    return character if kind == "Cn" else folded


def _unicode_label(label: str) -> str:
    if label.startswith("xn--"):
        with suppress(UnicodeError):
            decoded = label[4:].encode("ascii").decode("punycode")
            # Punycode can spell half of a surrogate pair, which is no text.
            return fold(decoded.encode().decode())
    return label
