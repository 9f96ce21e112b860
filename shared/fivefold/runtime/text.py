"""Text from outside, such as a plugin's or a server's error, made fit to store or to log."""

import traceback


def encodable(text: str) -> str:
    """Spells out each lone surrogate, which UTF-8 cannot hold, as its escape."""
    return text.encode(errors="backslashreplace").decode()


def described(error: BaseException) -> str:
    """An exception's type and message, also if its own `__str__` fails."""
    return encodable("".join(traceback.format_exception_only(error)).strip())
