"""The keys of `{a}:logins` and `{a}:names`. Never change it: format 1 reads them too.

`players.spelling` has the wider rule for when two names are the same.
"""

import unicodedata


def fold(text: str) -> str:
    """Without regard to case, stray spaces or Unicode normal form."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(folded.replace("\ufeff", "").split())
