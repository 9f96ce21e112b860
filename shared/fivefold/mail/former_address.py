"""Tells an account's former addresses of a change, which its owner may not have made."""

from msgspec.structs import replace

from fivefold.features.deliveries.outcomes import DELIVERED, DROPPED, Outcome
from fivefold.features.players import accounts
from fivefold.features.players.account import Account
from fivefold.mail.postman import Postman
from fivefold.store.opening import Store

ADDRESS_CHANGED = "address_changed"


async def tell(store: Store, postman: Postman, account: Account) -> Outcome:
    """Mails the notice to each that still waits for it. Any failure is the outcome of all."""
    outcomes = [await _tell_one(store, postman, account, one) for one in account.former_emails]
    return min(outcomes, key=_is_final, default=DROPPED)


def _is_final(outcome: Outcome) -> bool:
    return outcome == DELIVERED or outcome.kind == "bounced"


async def _tell_one(store: Store, postman: Postman, account: Account, address: str) -> Outcome:
    """Deletes the address once it has been told."""

    def told(old: Account) -> Account:
        return replace(old, former_emails=tuple(one for one in old.former_emails if one != address))

    letter = postman.letters.address_changed(account.name)
    outcome = await postman.send(account.id, address, letter)
    if _is_final(outcome):
        await accounts.change(store, account.id, told)
    return outcome
