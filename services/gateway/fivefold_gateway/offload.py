"""Runs slow work on a few threads, with a bounded queue."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fivefold.api.problems import Refusal

A = TypeVar("A")
T = TypeVar("T")

_MAX_WAITING = 64

_threads = ThreadPoolExecutor(2, "offload")
_waiting: set[object] = set()


async def offload(work: Callable[[A], T], argument: A) -> T:
    if len(_waiting) >= _MAX_WAITING:
        raise Refusal("unavailable", "The server is busy. Send it again in a moment.")
    future = asyncio.get_running_loop().run_in_executor(_threads, work, argument)
    _waiting.add(future)
    future.add_done_callback(_waiting.discard)
    return await future
