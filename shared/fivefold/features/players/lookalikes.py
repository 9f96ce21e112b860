"""Which names pass for each other, by the confusables of Unicode's UTS 39.

The table is © Unicode, Inc., under the Unicode License, and comes with `confusable-homoglyphs`.
Stored keys depend on it.
"""

from functools import cache

from fivefold.features.players.spelling import category, fold, normalize, plain, without_accents

# The table pairs each with another letter of its own alphabet, which would merge real names:
# Armenian za, Hebrew final nun, and the Thai consonants.
_TOLD_APART = {"\u0566", "\u05df", *map(chr, range(0x0E01, 0x0E2F))}


def shape(name: str) -> str:
    """The same for names that look the same, such as Paul and PauI."""
    return _skeleton(name, _prototypes())


def caseless_shapes(name: str) -> list[str]:
    """Returns a name's shapes. Names share one if they would look the same in some case."""
    shown = fold(_skeleton(name, _letter_prototypes()))
    small = fold(_skeleton(fold(name), _letter_prototypes()))
    # The small letters of Гора look like "ropa", but nobody would take it for Ropa.
    return [shown] if without_accents(small).isascii() else sorted({shown, small})


def _skeleton(name: str, prototypes: dict[int, str]) -> str:
    return normalize("NFC", normalize("NFD", plain(name)).translate(prototypes))


@cache
def _prototypes() -> dict[int, str]:
    # Imported here because it reads its whole table, which most commands never need.
    from confusable_homoglyphs.confusables import (  # type: ignore[import-untyped]
        confusables_data,
    )

    # The package lists each pair both ways, and puts marks around right-to-left characters.
    partners = {
        one.strip("\u200e"): [other["c"].strip("\u200e") for other in others]
        for one, others in confusables_data.items()
    }
    found = {}
    for one, (other, *more) in partners.items():
        if more or len(one) != 1 or one in _TOLD_APART:
            continue
        if len(partners[other]) == 1 and len(other) == 1 and one < other:
            continue
        prototype = "m" if other == "rn" else normalize("NFD", other)
        # One letter for two is no close likeness: Lærke is not Laerke, nor Mamie Marnie.
        if sum(category(character)[0] != "M" for character in prototype) <= 1:
            found[ord(one)] = prototype
    return found


@cache
def _letter_prototypes() -> dict[int, str]:
    """Maps letters to look-alikes. It keeps I apart from l, or Ian would be taken for Lan."""
    return {
        code: prototype.replace("l", "I") if category(chr(code)) == "Lu" else prototype
        for code, prototype in _prototypes().items()
        if not chr(code).isascii()
    }
