"""Reads ids and scores so that a spreadsheet's way of saving numbers makes no difference."""

import re

from fivefold.features.players import spelling

_WHOLE = re.compile(r"(\d{1,3}(?:[,.' ]\d{3})+|\d{1,30})(?:[.,]0+)?")
_EXPONENT = re.compile(r"\d[.,]\d+[Ee]\+?\d\d?")
_LONGEST_ID = 200


def whole_number(text: str) -> int:
    if _EXPONENT.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        return int(number)
    if not (found := _WHOLE.fullmatch(spelling.plain(text))):
        raise ValueError("is no whole number")
    return int(re.sub(r"\D", "", found[1]))


def old_id(text: str) -> str:
    """A spreadsheet saves 007 as 7, or 1234 as 1,234. Any other id is kept with its letter case."""
    if _EXPONENT.fullmatch(text):
        raise ValueError("was rounded by a spreadsheet; export the column as text")
    if len(text) > _LONGEST_ID:
        raise ValueError(f"has over {_LONGEST_ID} characters")
    return str(whole_number(text)) if _WHOLE.fullmatch(spelling.plain(text)) else text
