"""Running a user's bot on the main thread, while its connection lives on another.

The connection then answers pings however long the bot thinks, or stands at a breakpoint. The bot
keeps what only a main thread has: Ctrl-C, signals, and room for an event loop of its own.
"""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from fogline.scripts.common.runtime import loop_factory

Result = TypeVar("Result")

_POLL_SECONDS = 0.2  # On Windows, Ctrl-C does not interrupt a wait.


class MainThread:
    def __init__(self) -> None:
        self._calls: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()

    async def call(self, function: Callable[[], Result]) -> Result:
        """From the background: have the main thread call `function`."""
        result: Future[Result] = Future()
        self._calls.put((function, result))
        return await asyncio.wrap_future(result)

    def serve(self, background: Coroutine[Any, Any, Result]) -> Result:
        """Run `background` on another thread, and make its calls until it ends.

        An exception in a call is raised here, after `background` has been cancelled.
        """
        loop = loop_factory()()
        task = loop.create_task(background)

        def run_loop() -> None:
            loop.run_until_complete(asyncio.wait([task]))
            self._calls.put(None)

        thread = Thread(target=run_loop, daemon=True)
        thread.start()
        try:
            self._make_calls()
        finally:
            loop.call_soon_threadsafe(task.cancel)
            thread.join()
            loop.close()
        return task.result()

    def _make_calls(self) -> None:
        while True:
            try:
                call = self._calls.get(timeout=_POLL_SECONDS)
            except Empty:
                continue
            if call is None:
                return
            function, result = call
            result.set_result(function())
