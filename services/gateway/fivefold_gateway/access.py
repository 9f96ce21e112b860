"""Who may see and do what. HTTP, streams and the WebSocket all ask here."""

from collections.abc import Collection
from contextlib import suppress
from typing import Literal

from fivefold.api.problems import Refusal, no_such
from fivefold.features.games.events import Event, First, is_private
from fivefold_gateway.accounts.sessions import Caller, Holder, Sessions
from fivefold_gateway.settings import GatewaySettings

Audience = Literal["anyone", "players", "members"]

# Whatever is not listed is for members, so a new route is closed until somebody opens it.
_FOR_ANYONE = {
    "admin",  # These ask for an operator's token themselves.
    "captcha",
    "guests",
    "password-resets",
    "rules",
    "sessions",
    "site",
    "unsubscribe",
}
_WAYS_IN = {("POST", "/v1/players"), ("POST", "/v1/email-confirmations/confirm")}
# A guest from before the site was closed can still take their data, and leave.
_FOR_PLAYERS = {("GET", "/v1/me"), ("DELETE", "/v1/me"), ("GET", "/v1/me/export")}


def audience_of(method: str, path: str) -> Audience:
    """Says whom a route is for on a site for members. `path` is as the route declares it."""
    _, root, section, *_ = f"{path}//".split("/")
    if root != "v1" or method == "OPTIONS" or section in _FOR_ANYONE or (method, path) in _WAYS_IN:
        return "anyone"
    return "players" if (method, path) in _FOR_PLAYERS else "members"


class Access:
    def __init__(self, settings: GatewaySettings, sessions: Sessions) -> None:
        self.is_for_members = settings.access == "members"
        self.takes_guests = settings.guests and not self.is_for_members
        self.takes_registrations = settings.registration
        self._sessions = sessions

    @property
    def is_open(self) -> bool:
        return self.takes_guests and self.takes_registrations

    def check_way_in(self, method: str, path: str) -> None:
        if (method, path) == ("POST", "/v1/guests"):
            self.check_guests()
        elif (method, path) == ("POST", "/v1/players") and not self.takes_registrations:
            raise Refusal("forbidden", "Nobody can register here. Ask the site's owner to add you.")

    def check_guests(self) -> None:
        if not self.takes_guests:
            raise Refusal("forbidden", "This site takes no guests. Sign in to play.")

    def admits(self, holder: Holder | None) -> bool:
        """A site for members admits only registered players and operators."""
        is_guest = isinstance(holder, Caller) and holder.account.guest
        return not self.is_for_members or not (holder is None or is_guest)

    def check_member(self, holder: Holder | None) -> None:
        if self.admits(holder):
            return
        if holder:
            raise Refusal("forbidden", "This site is for members, and you are a guest. Sign in.")
        detail = "This site is for members. Send a registered player's or an operator's token."
        raise Refusal("unauthenticated", detail)

    async def check_game(self, first: Event, token: str) -> bool:
        """Refuses a private game to others, as if there were none. Says whether it is private."""
        if not (isinstance(first, First) and is_private(first)):
            return False
        await self.check_private("game", first.players, token)
        return True

    async def check_private(self, noun: str, players: Collection[str], token: str) -> None:
        with suppress(Refusal):
            holder = await self._sessions.identify(token)
            if not isinstance(holder, Caller) or holder.account.id in players:
                return
        raise no_such(noun)
