"""The limit for moves over HTTP: a route on the gateway's stack that only gives a fixed reply."""

import socket
import sys

import msgspec
import uvicorn
from litestar import Litestar, post
from litestar.params import FromPath

from fivefold.runtime.process import collect_rarely

_REPLY = msgspec.Raw(msgspec.json.encode({"about as long as a game": "x" * 650}))


@post("/v1/games/{id:str}/{move:str}", status_code=200)
async def move(id: FromPath[str], move: FromPath[str], data: dict[str, object]) -> msgspec.Raw:
    return _REPLY


if __name__ == "__main__":
    app = Litestar([move], logging_config=None, openapi_config=None)
    config = uvicorn.Config(
        app, "127.0.0.1", lifespan="off", access_log=False, server_header=False, proxy_headers=False
    )
    with socket.create_server(("127.0.0.1", int(sys.argv[1])), backlog=4096) as listener:
        collect_rarely()
        print("ready", flush=True)
        uvicorn.Server(config).run([listener])
