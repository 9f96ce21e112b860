"""When two names, or two e-mail addresses, are the same. Stored keys depend on this."""

import unicodedata


def fold(text: str) -> str:
    """Without regard to case, stray spaces or Unicode normal form."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(folded.replace("\ufeff", "").split())
