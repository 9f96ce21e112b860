"""Signs in with an ID token from the site's OpenID provider: URL ID_TOKEN.

The site needs --oidc-issuer and --oidc-audience. Your app gets the ID token as it does today.
"""

import asyncio
import sys

from fivefold.client import Client


async def main(url: str, id_token: str) -> None:
    async with Client(url) as client:
        player = await client.sign_in_external(id_token)
        game = await client.start("general", practice=True)
        print(f"{player.name} is player {player.id}, and has started game {game.id}.")


asyncio.run(main(*sys.argv[1:]))
