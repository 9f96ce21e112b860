"""Tells an account's former address of the change, which its owner may not have made."""

from msgspec.structs import replace

from fivefold.features.deliveries.outcomes import DELIVERED, DROPPED, Outcome
from fivefold.features.players import accounts
from fivefold.features.players.account import Account
from fivefold.mail import letters
from fivefold.mail.postman import Postman
from fivefold.store.opening import Store

ADDRESS_CHANGED = "address_changed"


async def tell(store: Store, postman: Postman, account: Account) -> Outcome:
    """Mails the notice, and deletes the former address once it has been told."""
    if not (address := account.former_email):
        return DROPPED

    def told(old: Account) -> Account:
        return replace(old, former_email=None) if old.former_email == address else old

    letter = letters.address_changed(postman.site, account.name)
    outcome = await postman.send(account.id, address, letter)
    if outcome == DELIVERED or outcome.kind == "bounced":
        await accounts.change(store, account.id, told)
    return outcome
