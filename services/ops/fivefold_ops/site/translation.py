"""Reads an owner's language file, and holds it against English."""

import difflib
import json
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from babel import Locale, UnknownLocaleError

from fivefold.site.language import Language, Text, shipped

_FORMS = ("zero", "one", "two", "few", "many", "other")
_CODE = re.compile(r"([a-z]{2,3})(-[a-z]{4})?(-[a-z]{2}|-[0-9]{3})?")
_BLANK = re.compile(r"\{[^{}]*\}")
# Every plural category that a whole number under a million can have is met by then.
_COUNTS = range(200)


def code_of(typed: str) -> str:
    """Returns a language's code in its usual spelling, such as `pt-BR` for `pt_br`."""
    if match := _CODE.fullmatch(typed.strip().lower().replace("_", "-")):
        language, script, region = match.groups("")
        code = language + script.title() + region.upper()
        try:
            if Locale.parse(code, sep="-").language == language:
                return code
        except UnknownLocaleError:
            pass
    raise ValueError(f"{typed!r} is not a language's code, such as pl or pt-BR")


def read(code: str, content: str) -> tuple[Language, list[str]]:
    """Returns the language and its mistakes. A shipped one keeps the texts that the file lacks."""
    entries = json.loads(content, object_pairs_hook=_without_repeats)
    if not isinstance(entries, dict):
        raise ValueError('it must be one object, such as {"home.title": "Your throw."}')
    texts, mistakes = {}, []
    for key, entry in entries.items():
        try:
            if text := _text(key, entry):
                texts[key] = text
        except ValueError as error:
            mistakes.append(f"`{key}` {error}")
    if base := shipped().get(code):
        # The API gives the shipped names in this language, so the pages look them up by those.
        reworded = {
            f"reworded.{base.texts[key]}": text
            for key, text in texts.items()
            if key.startswith("label.") and text != base.texts[key]
        }
        return Language(code, base.name, {**base.texts, **texts, **reworded}), mistakes
    locale = Locale.parse(code, sep="-")
    name = locale.get_display_name() or code
    name, is_rtl = name[0].title() + name[1:], locale.text_direction == "rtl"
    return Language(code, name, texts, "rtl" if is_rtl else "ltr"), mistakes


def missing(language: Language) -> Iterator[str]:
    """Yields the keys that have no text, and those that lack a plural form of the language."""
    needed = {language.plural_form(count) for count in _COUNTS}
    for key in shipped()["en"].texts:
        if (text := language.texts.get(key)) is None:
            yield key
        elif isinstance(text, dict) and (lacking := needed - text.keys()):
            yield f"{key} ({', '.join(sorted(lacking, key=_FORMS.index))})"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = {}
    for typed, value in pairs:
        if (key := typed.strip().lower()) in found:
            raise ValueError(f"`{key}` is given twice")
        found[key] = value
    return found


def _text(key: str, entry: object) -> Text | None:
    """An empty text counts as missing, since translators' tools write those."""
    english = shipped()["en"].texts
    if key not in english:
        near = difflib.get_close_matches(key, english, n=1)
        raise ValueError("is not a text of the site" + (f"; is it `{near[0]}`?" if near else ""))
    model = english[key]
    needed = set(_BLANK.findall(model if isinstance(model, str) else model["other"])) - {"{site}"}
    allowed = needed | {"{site}"} | ({"{count}"} if isinstance(model, dict) else set())
    if not isinstance(entry, dict):
        return _wording(entry, needed, allowed)
    if "{count}" not in allowed:
        raise ValueError("counts nothing, so it must be one text, with no plural forms")
    forms = {}
    for form, one in entry.items():
        if form not in _FORMS:
            raise ValueError(f"has the form `{form}`, which is not one of {', '.join(_FORMS)}")
        # A language may have a word for one or two of a thing.
        if wording := _wording(one, needed if form == "other" else needed - {"{count}"}, allowed):
            forms[form] = wording
    if forms and "other" not in forms:
        raise ValueError("needs the form `other`")
    return forms


def _wording(entry: object, needed: set[str], allowed: set[str]) -> str:
    if not isinstance(entry, str | None):
        raise ValueError("must be a text in quotes")
    if not (text := unicodedata.normalize("NFC", (entry or "").strip())):
        return ""
    if any(unicodedata.category(one) in ("Cc", "Cs") and one not in "\r\n\t" for one in text):
        raise ValueError("has a control character, or half of a character")
    blanks = set(_BLANK.findall(text))
    if unknown := blanks - allowed:
        known = ", ".join(sorted(allowed))
        raise ValueError(f"has the placeholder {min(unknown)}, but can have only {known}")
    if lacking := needed - blanks:
        raise ValueError(f"lacks the placeholder {', '.join(sorted(lacking))}")
    return text
