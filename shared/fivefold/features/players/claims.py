"""The entries that an account has in the index of players, and which of them are exclusive."""

from fivefold import ids
from fivefold.features.players import index as player_index
from fivefold.features.players import spelling
from fivefold.features.players.account import Account

_NAME_TAKEN = ("name_taken", "That name is taken. Pick another.")
_LOOKS_TAKEN = ("name_taken", "That name looks like one that is taken. Pick another.")
BARRED = ("name_taken", "A moderator has taken that name, or one like it, from you. Pick another.")
TAKEN = {
    player_index.NAME: _NAME_TAKEN,
    player_index.SHAPE: _LOOKS_TAKEN,
    player_index.CASELESS_SHAPE: _LOOKS_TAKEN,
    player_index.EXTERNAL: ("version_conflict", "That identity has just got an account."),
    player_index.EMAIL: (
        "email_taken",
        "That e-mail address has an account. Sign in to it, or use another.",
    ),
}


def logins_of(account: Account | None) -> list[str]:
    if account is None or account.guest or account.erased:
        return []
    return [account.name, account.email] if account.email else [account.name]


def entries_of(account: Account | None) -> list[str]:
    if account is None or account.erased:
        return []
    external = [f"{player_index.EXTERNAL}:{account.external}"] if account.external else []
    if account.guest:
        return external
    return player_index.entries(account.name, account.email) + external


def look_alike(name: str, other: str) -> bool:
    """Whether two players could not have these two names."""
    shared = {*player_index.entries(name, None)} & {*player_index.entries(other, None)}
    return any(player_index.kind(entry) in TAKEN for entry in shared)


def takes_back_barred_name(old: Account, new: Account) -> bool:
    still_barred = (name for name in old.barred_names if name in new.barred_names)
    return new.name != old.name and any(look_alike(new.name, name) for name in still_barred)


def made_by(old: Account | None, new: Account) -> list[str]:
    """The entries that a change needs to be free. Those that the account had may be shared.

    A login that it spells in a new way is claimed again, since that may be a namesake's spelling.
    """
    if ids.is_bot(new.id):
        return []
    spellings = set(map(spelling.fold_case, logins_of(old)))
    respelled = (one for one in logins_of(new) if spelling.fold_case(one) not in spellings)
    kept = set(entries_of(old)) - set(map(player_index.login_entry, respelled))
    return [one for one in entries_of(new) if player_index.kind(one) in TAKEN and one not in kept]
