"""What the claims of a checked ID token say about its user."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from fivefold.features.players.spelling import fold

_NAME_CLAIMS = ("preferred_username", "nickname", "name")
# Seven digits, however they are grouped.
_PHONE_NUMBER = re.compile(r"\d(?:[\W_]*\d){6}")


def public_names(claims: Mapping[str, Any]) -> list[str]:
    """The user's names, the best first, without those that tell how to reach the user.

    Providers fill an empty name with the phone number, or with the address up to its @.
    """
    mailboxes = {fold(text).partition("@")[0] for text in _texts(claims) if "@" in text[1:]}
    mailboxes |= {mailbox.partition("+")[0] for mailbox in mailboxes}
    found = [claims[one] for one in _NAME_CLAIMS if isinstance(claims.get(one), str)]
    return [
        name
        for name in found
        if fold(name).partition("@")[0] not in mailboxes and not _PHONE_NUMBER.search(fold(name))
    ]


def is_anonymous(claims: Mapping[str, Any]) -> bool:
    """Recognises the anonymous users of Firebase, Supabase and Cognito. No standard claim does."""
    firebase, methods = claims.get("firebase"), claims.get("amr")
    return (
        (isinstance(firebase, dict) and firebase.get("sign_in_provider") == "anonymous")
        or claims.get("is_anonymous") is True
        or (isinstance(methods, list) and "unauthenticated" in methods)
    )


def _texts(claims: Mapping[str, Any]) -> Iterator[str]:
    """Yields the text of every claim, since an address may be in `email`, `upn` or any other."""
    for value in claims.values():
        values = value if isinstance(value, list) else [value]
        yield from (one for one in values if isinstance(one, str))
