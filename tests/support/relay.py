"""A TCP relay on loopback, whose connections a test can cut."""

import asyncio
import threading

from tests.support.nodes import HOST


class Relay:
    """New connections go to the port in `target`, which may be changed.

    All that passes is held up for `delay` seconds, in each direction.
    """

    def __init__(self, target, delay=0):
        self._delay = delay
        self.target = target
        self._transports = set()
        self._loop = asyncio.new_event_loop()
        self._server = self._loop.run_until_complete(asyncio.start_server(self._serve, HOST, 0))
        self.port = self._server.sockets[0].getsockname()[1]
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def cut(self):
        """Whatever is on its way is lost."""
        asyncio.run_coroutine_threadsafe(self._cut(), self._loop).result()

    async def _cut(self):
        for transport in list(self._transports):
            transport.abort()

    async def _serve(self, near_in, near_out):
        ends = {near_out.transport}
        self._transports |= ends
        try:
            far_in, far_out = await asyncio.open_connection(HOST, self.target)
            ends.add(far_out.transport)
            self._transports |= ends
            await asyncio.gather(
                _carry(near_in, far_out, self._delay), _carry(far_in, near_out, self._delay)
            )
        except OSError:
            pass
        finally:
            self._transports -= ends
            for end in ends:
                end.abort()

    async def _close(self):
        self._server.close()
        while others := asyncio.all_tasks() - {asyncio.current_task()}:
            await self._cut()
            await asyncio.wait(others, timeout=0.1)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


async def _carry(reader, writer, delay):
    try:
        while data := await reader.read(65536):
            if delay:
                await asyncio.sleep(delay)
            writer.write(data)
            await writer.drain()
    except OSError:
        pass
    finally:
        writer.close()
