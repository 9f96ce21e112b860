"""Which names and e-mail addresses are taken as they are typed, and which are refused."""

from collections.abc import Iterable
from functools import cache

import regex

from fivefold.api.problems import invalid
from fivefold.features.players import lookalikes
from fivefold.features.players.spelling import category, fold, normalize

MIN_NAME, MAX_NAME, MAX_EMAIL = 2, 32, 254
MAX_TITLE = 60

# These show nothing, though Unicode files some as letters, marks or symbols.
_BLANK = regex.compile(r"[\p{Default_Ignorable_Code_Point}\u2800\ufffc\U0001d159]")
# Where such a character is part of ordinary spelling, because it changes how its neighbour looks.
_SHAPING = regex.compile(
    r"""
    # A joiner or non-joiner, in a cursive or Indic script
      (?<= (?: [\p{Joining_Type=D}\p{Joining_Type=R}\p{Joining_Type=L}\p{Script=Tifinagh}]
             | [\p{InSC=Consonant}\p{InSC=Consonant_Dead}\p{InSC=Vowel_Independent}] ) \p{M}* )
      [\u200c\u200d]
    # Emoji: joined, in text or picture style, as a keycap, and the flags of Britain's nations
    | (?<= \p{Extended_Pictographic} [\ufe0f\p{Emoji_Modifier}]? )
      \u200d (?= \p{Extended_Pictographic} )
    | (?<= [\p{Extended_Pictographic}\p{Emoji_Modifier}] ) [\ufe0e\ufe0f]
    | (?<= [0-9\#*] ) \ufe0f (?= \u20e3 )
    | (?<= \U0001f3f4 ) \U000e0067\U000e0062
      (?: \U000e0065\U000e006e\U000e0067 | \U000e0073\U000e0063\U000e0074
        | \U000e0077\U000e006c\U000e0073 ) \U000e007f
    # A letter's variant
    | (?<= \p{Ideographic} ) [\ufe00-\ufe02\U000e0100-\U000e01ef]
    | (?<= [\p{Script=Myanmar}\p{Script=Phags_Pa}\p{Script=Manichaean}] ) \ufe00
    | (?<= (?=\p{L}) \p{Script=Mongolian} ) [\u180b-\u180d\u180f]
    # Mongolian's vowel separator
    | (?<= (?=\p{L}) \p{Script=Mongolian} \p{M}? ) \u180e (?= [\u1820\u1821] )
    """,
    regex.VERBOSE,
)
# Before a Mongolian suffix, the narrow space changes the shape of its letters.
_SPACE = regex.compile(r"(?!(?<=\p{Script=Mongolian})\u202f\p{Script=Mongolian})\p{Zs}")
# Looser than `lookalikes`: any letter or digit that could be read as one in a reserved word.
_READ_AS = str.maketrans("аеорсухѕтвԁɡɢυսοτβεα0351|", "aeopcyxstbdgguuotbeaoesll")
_RESERVED = regex.compile(
    r"^(guest|гoct)(\b|\d|_)|(\b|_)(bot|бot)(\b|\d|_)|^(deleted|banned) ?playe[rг]"
    r"|^(изtpиt|cпpян) ?игpaч"
)
# The site's own people. These are refused as any word of a name,
_STAFF_TITLES = (
    "admin admins administrator administration sysadmin superadmin moderator moderators webmaster"
    " fivefold админ админи администратор администраторка администрация модератор модераторка"
    " модератори"
)
# and these, which have other meanings too, only in a name that says nothing else.
_STAFF_WORDS = (
    "mod mods operator owner root staff support helpdesk system server official security"
    " мод оператор собственик екип екипът поддръжка поддержка система сървър официален"
)
_STAFF_FILLERS = "the site game head team tech real на сайта играта главен"
_STAFF_READ_AS = str.maketrans("l!47$мʍнʜкĸ", "iiatsmmhhkk")
_WORD = r"[^\s@<>()\[\],;:\\\".]+"
_EMAIL = regex.compile(rf"{_WORD}(\.{_WORD})*@{_WORD}(\.{_WORD})+")


def guest_name(player: str) -> str:
    return f"Guest {player[:5]}"


def clean_name(text: str, reserved: tuple[str, ...] = ()) -> str:
    """`reserved` has the names that the site's owner keeps for themselves."""
    name = regex.sub(" +", " ", _visible("name", text))
    if not MIN_NAME <= len(_SHAPING.sub("", name)) <= MAX_NAME:
        raise invalid("name", f"must have {MIN_NAME} to {MAX_NAME} characters")
    if "@" in fold(name):
        raise invalid("name", "cannot contain @, which marks an e-mail address")
    if not any(category(character)[0] in "LN" for character in name):
        raise invalid("name", "needs a letter or a digit")
    if any(_RESERVED.search(reading) for reading in _readings(name)):
        raise invalid("name", "could pass for a guest's or a bot's; pick another")
    if _passes_for_staff(name):
        raise invalid("name", "could pass for one of the site's staff; pick another")
    if reserved and _is_reserved(name, reserved):
        raise invalid("name", "is reserved on this site; pick another")
    return name


def clean_title(text: str) -> str:
    """A tournament's name."""
    title = regex.sub(" +", " ", _visible("name", text))
    if not MIN_NAME <= len(title) <= MAX_TITLE:
        raise invalid("name", f"must have {MIN_NAME} to {MAX_TITLE} characters")
    return title


def clean_email(text: str) -> str:
    email = _visible("email", text)
    if len(email) > MAX_EMAIL or not _EMAIL.fullmatch(email) or "=?" in email:
        raise invalid("email", "must be one address, such as name@example.com")
    return email


def _visible(field: str, text: str) -> str:
    text = normalize("NFC", text.lstrip("\ufeff").strip(" \t\r\n"))
    for character in _SHAPING.sub("", text):
        kind, code = category(character), f"U+{ord(character):04X}"
        if kind == "Cn":
            raise invalid(field, f"has {code}, which is no character in Unicode 18")
        if kind[0] == "C" or kind in ("Zl", "Zp") or _BLANK.match(character):
            raise invalid(field, f"has the invisible or control character {code}")
    return _SPACE.sub(" ", text).strip()


def _passes_for_staff(name: str) -> bool:
    spaced = regex.sub(r"(?<=\p{Ll})(?=\p{Lu})", " ", name)
    unnumbered = regex.sub(r"[\d\W]+$", "", name)
    title, nothing_else = _staff_patterns()
    return any(
        title.search(reading) or nothing_else.fullmatch(regex.sub(r"\P{L}", "", reading))
        for form in {name, spaced, unnumbered}
        for reading in _staff_readings(form)
    )


def _is_reserved(name: str, reserved: tuple[str, ...]) -> bool:
    """Reserving Acme covers ACME 2 and The Acme Team, but not Acme Fan."""
    pattern = _reserved_pattern(reserved)
    forms = (name, regex.sub(r"[\d\W]+$", "", name))
    return any(pattern.fullmatch(reading) for form in forms for reading in _run_together(form))


@cache
def _reserved_pattern(reserved: tuple[str, ...]) -> regex.Pattern[str]:
    def any_of(names: Iterable[str]) -> str:
        forms = [form for name in names for form in (name, name.upper())]
        return "|".join(sorted({one for form in forms for one in _run_together(form)}))

    staff = any_of(f"{_STAFF_WORDS} {_STAFF_FILLERS}".split())
    return regex.compile(f"(?:{staff})*(?:{any_of(reserved)})(?:{staff})*")


def _run_together(text: str) -> set[str]:
    # With every digit read as a 9, Agent 47 would reserve Agent 86.
    readings = (one for one in _staff_readings(text) if one.count("9") == text.count("9"))
    return {regex.sub(r"[^\p{L}\p{M}\p{N}]", "", one) for one in readings} - {""}


@cache
def _staff_patterns() -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    def any_of(words: str) -> str:
        forms = f"{words} {words.upper()}".split()
        return "|".join(sorted({one for form in forms for one in _staff_readings(form)}))

    titles, words, fillers = map(any_of, (_STAFF_TITLES, _STAFF_WORDS, _STAFF_FILLERS))
    return (
        regex.compile(rf"(?<!\p{{L}})(?:{titles})(?!\p{{L}})"),
        regex.compile(f"(?:{fillers})*(?:{titles}|{words})(?:{titles}|{words}|{fillers})*"),
    )


def _staff_readings(text: str) -> set[str]:
    readings = {one.replace("rn", "m") for one in _readings(text)}
    # A sign may stand for a letter, as in $taff, or beside the word, as in Admin!
    return readings | {one.translate(_STAFF_READ_AS) for one in readings}


def _readings(name: str) -> list[str]:
    """Reads a name without accents or look-alikes, with its digits as letters and as digits."""
    found = []
    for form in (fold(name), *lookalikes.caseless_shapes(name)):
        bare = regex.sub(r"\P{ccc=0}", "", normalize("NFD", form))
        found += [bare.translate(_READ_AS), regex.sub(r"\d", "9", bare).translate(_READ_AS)]
    return found
