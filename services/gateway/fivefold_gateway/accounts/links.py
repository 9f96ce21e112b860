"""Checking the code of a mailed link."""

from fivefold.api.problems import invalid
from fivefold.features.players.account import Account, Confirmation
from fivefold.features.players.credentials import secret_hash
from fivefold.mail.letters import Page

UNKNOWN = "is wrong, or a newer link or address has replaced it; ask for a new link"


def opened_link(account: Account, page: Page, code: str, now: int) -> Confirmation:
    """Returns the link that the code opens. Only a real code is told why it has ended."""
    if secret_hash(code) in account.ended_codes:
        raise invalid("code", "ended when a new password was set; ask for a new link")
    if not (link := account.link(page)) or not account.opens(page, code):
        raise invalid("code", UNKNOWN)
    if link.expires_at <= now:
        raise invalid("code", "has expired; ask for a new link")
    return link
