"""A player's account, and the changes to it that need no store."""

import hmac

from msgspec import Struct
from msgspec.structs import replace

from fivefold import ids, times
from fivefold.api.problems import Ban
from fivefold.api.views import Player, PlayerState
from fivefold.features.players.credentials import secret_hash

ERASED_NAME = "Deleted player"
BANNED_NAME = "Banned player"
MAX_SESSIONS = 50
_MAX_EARLIER_CODES = 50
_MAX_ENDED_CODES = 4


class Confirmation(Struct, array_like=True, frozen=True):
    """A link that was mailed to an address."""

    code: bytes
    """The SHA-256 of the link's code."""
    expires_at: int
    email: str


class SignInLink(Struct, array_like=True, frozen=True):
    """A link that a backend has asked for, and that signs its player in once."""

    code: bytes
    """The SHA-256 of the link's code."""
    expires_at: int
    session_ends_at: int | None

    def is_live(self, now: int) -> bool:
        return now < min(self.expires_at, self.session_ends_at or self.expires_at)


class Account(Struct, frozen=True, omit_defaults=True):
    """This is a storage contract: add fields with defaults, and never rename one."""

    id: str
    name: str
    created_at: int
    guest: bool = False
    email: str | None = None
    password: str | None = None
    """An Argon2id hash."""
    sessions: tuple[bytes, ...] = ()
    """The SHA-256 of each token, oldest first."""
    reset: tuple[bytes, int] | None = None
    """The SHA-256 of a password reset code, and when it expires."""
    blocked: tuple[str, ...] = ()
    inbox_read: str = ""
    banned: bool = False
    erased: bool = False
    email_confirmed: bool = False
    confirmation: Confirmation | None = None
    ban_reason: str = ""
    banned_until: int | None = None
    suspended: tuple[bytes, ...] = ()
    """The sessions that a ban has ended. Their holders are told of it."""
    external: str = ""
    """The SHA-256, in hex, of the outside identity that signs in to it."""
    reminders: str = ""
    """The language in which the player has asked for reminders."""
    unsubscribe_code: str = ""
    reminded_at: int = 0
    earlier_codes: tuple[bytes, ...] = ()
    """The codes of earlier tries to mail a link, which may have arrived. See `_bound_to_link`."""
    ended_codes: tuple[bytes, ...] = ()
    """The SHA-256 of the latest codes that a new password has ended, to tell their holders so."""
    former_emails: tuple[str, ...] = ()
    """The earlier addresses that have not yet been told of their change."""
    barred_names: tuple[str, ...] = ()
    """The names that a moderator has taken from the player, who cannot take them back."""
    moderated_name: str = ""
    """The last name that a moderator gave. While the player has it, sessions do not change it."""
    name_locked: bool = False
    """Whether the name follows a backend, so that the player cannot change it."""
    sign_in_links: tuple[SignInLink, ...] = ()

    @property
    def hidden(self) -> bool:
        return self.banned or self.erased

    @property
    def state(self) -> PlayerState:
        return "erased" if self.erased else "banned" if self.banned else "active"

    @property
    def player(self) -> Player:
        """The player as the public sees them."""
        return replace(self.unmasked, name=BANNED_NAME) if self.banned else self.unmasked

    @property
    def unmasked(self) -> Player:
        return Player(self.id, self.name, self.guest, ids.is_bot(self.id), state=self.state)

    @property
    def ban(self) -> Ban:
        return Ban(self.ban_reason, times.to_text(self.banned_until) if self.banned_until else None)

    def link(self, page: str) -> Confirmation | None:
        """The mailed link that opens the page `reset` or `confirm`."""
        if page == "reset":
            return Confirmation(*self.reset, self.email) if self.reset and self.email else None
        return self.confirmation

    def opens(self, page: str, code: str) -> bool:
        """Whether the code is from any try to mail that link. The caller checks its expiry."""
        link, hashed = self.link(page), secret_hash(code)
        return link is not None and (
            hmac.compare_digest(link.code, hashed)
            or _bound_to_link(page, link, hashed) in self.earlier_codes
        )

    def with_further_code(self, page: str, hashed: bytes) -> "Account":
        """Gives the link one more code, for another try to mail it."""
        link = self.link(page)
        assert link
        earlier = (*self.earlier_codes, _bound_to_link(page, link, link.code))
        account = replace(self, earlier_codes=earlier[-_MAX_EARLIER_CODES:])
        if page == "reset":
            return replace(account, reset=(hashed, link.expires_at))
        return replace(account, confirmation=replace(link, code=hashed))

    def admits(self, session: bytes) -> bool:
        return not self.hidden and any(hmac.compare_digest(session, s) for s in self.sessions)

    def signed_in(self, token: str) -> "Account":
        return replace(self, sessions=(*self.sessions, secret_hash(token))[-MAX_SESSIONS:])

    def with_password(self, hashed: str, *sessions: bytes) -> "Account":
        """Also ends the other sessions and all mailed links, which may be an intruder's."""
        codes = [link.code for page in ("reset", "confirm") if (link := self.link(page))]
        return replace(
            self,
            password=hashed,
            sessions=sessions,
            reset=None,
            confirmation=None,
            ended_codes=(*self.ended_codes, *codes)[-_MAX_ENDED_CODES:],
        )

    def erasure(self) -> "Account":
        """Keeps only the id, which events refer to."""
        return Account(self.id, ERASED_NAME, 0, erased=True)


class AccountChange(Struct, array_like=True, frozen=True):
    """An entry of the account log: this player looks different on the boards, or is off them."""

    player: str
    hidden: bool
    at: int = 0
    state: PlayerState | None = None
    """An entry from before format 3 has neither of these two, nor has one that tells no news."""


def _bound_to_link(page: str, link: Confirmation, hashed: bytes) -> bytes:
    """Hashes a code's hash with its link, so that whatever ends or replaces that ends the code."""
    return secret_hash(f"{page} {link.expires_at} {link.email} {hashed.hex()}")
