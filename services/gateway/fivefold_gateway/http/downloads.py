"""Replies that a browser saves as a file."""

from typing import Any

from litestar import Response
from litestar.response import Stream

from fivefold import player_data
from fivefold.features.players.account import Account
from fivefold.store.opening import Store


def saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"', "Cache-Control": "no-store"}


async def player_file(store: Store, account: Account) -> Response[Any]:
    # Once the reply has begun, a failure can only cut it off.
    await store.archive.check()
    headers = saved_as(f"fivefold-{account.id}.json")
    return Stream(
        player_data.export(store, account.id), media_type="application/json", headers=headers
    )
