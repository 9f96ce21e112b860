"""A language: the texts of the pages and of the mail."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

Text = str | dict[str, str]
"""One wording, or one for each plural category of the Unicode CLDR."""

_SHIPPED_NAMES = {"en": "English", "bg": "Български"}


class Language(Struct, frozen=True):
    code: str
    name: str
    """What the language calls itself."""
    texts: Mapping[str, Text]
    direction: Literal["ltr", "rtl"] = "ltr"

    def plural_form(self, count: int) -> str:
        """Returns the category that `Intl.PluralRules` would choose."""
        # Imported here, since most processes never count in words.
        from babel import Locale

        return Locale.parse(self.code, sep="-").plural_form(count)


@cache
def shipped() -> Mapping[str, Language]:
    """Returns the languages that come with Fivefold, by code. English has every text."""
    folder = Path(__file__).parent / "languages"
    return {
        code: Language(code, name, msgspec.json.decode((folder / f"{code}.json").read_bytes()))
        for code, name in _SHIPPED_NAMES.items()
    }
