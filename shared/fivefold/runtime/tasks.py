"""Runs steps together, and stops tasks.

If a step fails just as its caller is cancelled, plain `asyncio.gather` raises the failure and
drops the cancellation. A loop that tries again after failures could then never be stopped.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from contextlib import asynccontextmanager
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
U = TypeVar("U")


async def stop(*tasks: asyncio.Task[Any]) -> None:
    """Cancels them, and waits until they have cleaned up."""
    for task in tasks:
        task.cancel()
    if tasks:
        await asyncio.wait(tasks)


@asynccontextmanager
async def alongside(*work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """Runs each in a task for as long as the block lasts. If one fails, so does the block."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(one) for one in work]
            yield
            await stop(*tasks)
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


def per_loop(make: Callable[[], T]) -> Callable[[], T]:
    """Gives each event loop a value of its own, since locks and pipes work in one loop only."""
    made = cache(lambda _loop: make())
    return lambda: made(asyncio.get_running_loop())


async def outcomes(steps: Iterable[Awaitable[T]]) -> list[T | BaseException]:
    """Runs them together, and gives what each has returned or raised."""
    return await asyncio.gather(*steps, return_exceptions=True)  # noqa: TID251


async def all_of(steps: Iterable[Awaitable[T]]) -> list[T]:
    """Runs them together. If one fails, the others still end before it raises."""
    done = []
    for outcome in await outcomes(steps):
        if isinstance(outcome, BaseException):
            raise outcome
        done.append(outcome)
    return done


async def both(first: Awaitable[T], second: Awaitable[U]) -> tuple[T, U]:
    """Does what `all_of` does, for two steps of different types."""
    done: list[Any] = await all_of([first, second])
    return done[0], done[1]
