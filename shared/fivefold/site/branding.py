"""A site's name, look, links and languages. Without `--site`, they are Fivefold's own."""

import re
from collections.abc import Mapping

from msgspec import Struct, field

from fivefold.api.site import Links
from fivefold.site.language import Language, shipped

_BLANK = re.compile(r"\{(\w+)\}")


class Branding(Struct, frozen=True):
    name: str = "Fivefold"
    links: Links = Links()
    reserved_names: tuple[str, ...] = ()
    languages: Mapping[str, Language] = field(default_factory=shipped)
    """Those on offer, by code. The first is for readers who want none of them."""
    english: Language = field(default_factory=lambda: shipped()["en"])
    """Stands in for a missing text, even if it is not on offer."""
    logo: bytes | None = None
    style: bytes | None = None

    def language_of(self, wish: str) -> str:
        """Returns the nearest code on offer. For `pt-BR` that is itself, `pt` or `pt-PT`."""
        parts = re.split("[-_.]", wish.strip().lower())
        codes = {code.lower(): code for code in self.languages}
        shorter = ["-".join(parts[:end]) for end in range(len(parts), 0, -1)]
        related = [tag for tag in codes if tag.split("-")[0] == parts[0]]
        return next(codes[tag] for tag in (*shorter, *related, *codes) if tag in codes)

    def say(self, wish: str, key: str, **blanks: str | int) -> str:
        """Returns a text with its `{blanks}` filled, as `t` does on the pages."""
        language = self.languages[self.language_of(wish)]
        if key not in language.texts:
            language = self.english
        text = language.texts[key]
        if not isinstance(text, str):
            text = text.get(language.plural_form(int(blanks["count"])), text["other"])
        blanks["site"] = self.name
        return _BLANK.sub(lambda blank: str(blanks[blank[1]]), text)


DEFAULT = Branding()
