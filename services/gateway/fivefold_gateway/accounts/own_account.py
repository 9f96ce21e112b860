"""What a signed-in player can do to their own account."""

from collections.abc import Callable

from msgspec.structs import replace

from fivefold import ids
from fivefold.api.problems import Refusal, invalid
from fivefold.features.moderation import actions, record
from fivefold.features.moderation.actions import Act
from fivefold.features.moderation.clean_up import end_games_now
from fivefold.features.players import accounts, inbox, names
from fivefold.features.players.account import Account
from fivefold.features.players.inbox import InboxRow
from fivefold_gateway.accounts import passwords
from fivefold_gateway.accounts.lookup import account_named
from fivefold_gateway.accounts.sessions import Caller, unauthenticated
from fivefold_gateway.gateway import Gateway

MAX_BLOCKED = 500


async def erase(gateway: Gateway, caller: Caller) -> None:
    # It is recorded so that it can be done again after a restore.
    entry = record.action(
        gateway.store, Act(caller.account.id, "player"), "erase", caller.account.id
    )
    await change(gateway, caller, Account.erasure, actions.encode(entry))
    await end_games_now(gateway.store, gateway.dispatcher, caller.account.id)


async def sign_out(gateway: Gateway, caller: Caller) -> None:
    def end_session(old: Account) -> Account:
        return replace(old, sessions=tuple(s for s in old.sessions if s != caller.session))

    await change(gateway, caller, end_session)


async def change_password(gateway: Gateway, caller: Caller, current: str, new: str) -> None:
    passwords.check_new(new)
    await check_password(gateway, caller, current)
    hashed = await passwords.hashed(new)
    await change(gateway, caller, lambda old: old.with_password(hashed, caller.session))


async def rename(gateway: Gateway, caller: Caller, typed: str) -> None:
    need_registered(caller)
    if caller.account.name_locked:
        raise Refusal("forbidden", "Your name comes from where you sign in. Change it there.")
    present, reserved = caller.account.name, gateway.settings.branding.reserved_names
    # The present name may be one that could not be taken today.
    if typed != present and (name := names.clean_name(typed, reserved)) != present:
        await gateway.limits.take("renames", caller.account.id)
        await change(gateway, caller, lambda old: replace(old, name=name))


async def mark_inbox_read(gateway: Gateway, caller: Caller, up_to: str | None) -> None:
    """Marks the inbox as read up to the item `up_to`, or else up to the newest."""
    rows, _ = await inbox.read_rows(gateway.store, caller.account.id, "", 1, "", or_recent=True)
    last = str(rows[0]) if rows else ""
    if up_to is not None:
        try:
            last = min(last, str(InboxRow.read(up_to.strip().encode())))
        except ValueError:
            raise invalid("up_to", "must be the id of an inbox item") from None
    await change(gateway, caller, lambda old: replace(old, inbox_read=max(old.inbox_read, last)))


async def block(gateway: Gateway, caller: Caller, typed: str) -> None:
    player = (await account_named(gateway.store, typed)).id
    if player == caller.account.id:
        raise invalid("id", "is your own; you cannot block yourself")

    def add(old: Account) -> Account:
        blocked = tuple(dict.fromkeys([*old.blocked, player]))
        if len(blocked) > MAX_BLOCKED:
            raise Refusal("invalid_request", f"You can block {MAX_BLOCKED} players. Unblock one.")
        return replace(old, blocked=blocked)

    await change(gateway, caller, add)


async def unblock(gateway: Gateway, caller: Caller, typed: str) -> None:
    player = (await account_named(gateway.store, typed)).id

    def remove(old: Account) -> Account:
        return replace(old, blocked=tuple(p for p in old.blocked if p != player))

    await change(gateway, caller, remove)


def need_registered(caller: Caller) -> None:
    if caller.account.guest or ids.is_bot(caller.account.id):
        raise Refusal(
            "invalid_request", "A guest has no name or address to change. Register first."
        )


async def check_password(gateway: Gateway, caller: Caller, current: str) -> None:
    if caller.account.external and not caller.account.password:
        raise Refusal("invalid_request", "You sign in elsewhere, so you have no password here.")
    await gateway.limits.take("sign_ins", caller.account.id)
    if not await passwords.matches(caller.account.password, current):
        raise invalid("current_password", "is not this account's password")


async def change(
    gateway: Gateway, caller: Caller, edit: Callable[[Account], Account], action: bytes = b""
) -> Account:
    def while_signed_in(old: Account) -> Account:
        if not old.admits(caller.session):
            raise unauthenticated()
        return edit(old)

    player = caller.account.id
    gateway.limits.take_command(player)
    account = await accounts.change(gateway.store, player, while_signed_in, action)
    gateway.sessions.enforce(account)
    return account
