"""The child process in which a server's house bots think, so that no tick waits for them.

It reads one seat per line, and plays them all at once. It ends when its input does, as happens
even if the server is killed.
"""

import asyncio
import json
import sys

import structlog

from fogline.scripts.common.runtime import collect_garbage_rarely, run, start_logging
from fogline.scripts.players.open_bot import play_built_in

log = structlog.get_logger()


class HouseProcess:
    """The server's end. The child starts with the first seat, and again if it has died."""

    def __init__(self) -> None:
        self._child: asyncio.subprocess.Process | None = None
        self._starting = asyncio.Lock()

    async def play(self, bot: str, url: str, token: str) -> None:
        """Returns once the child has the seat."""
        async with self._starting:
            if self._child is None or self._child.returncode is not None:
                # In a session of its own, so that Ctrl-C stops the server first.
                self._child = await asyncio.create_subprocess_exec(
                    *(sys.executable, "-P", "-m", __name__),
                    stdin=asyncio.subprocess.PIPE,
                    stdout=asyncio.subprocess.DEVNULL,
                    start_new_session=True,
                )
        assert self._child.stdin
        self._child.stdin.write(json.dumps([bot, url, token]).encode() + b"\n")

    async def close(self) -> None:
        if self._child and self._child.returncode is None:
            self._child.kill()
            await self._child.wait()


async def _play_seat(bot: str, url: str, token: str) -> None:
    try:
        await play_built_in(bot, url, token)
    except Exception as error:
        log.warning("a house bot stopped", bot=bot, url=url, cause=str(error))


async def _main() -> None:
    seats: set[asyncio.Task[None]] = set()
    while line := await asyncio.to_thread(sys.stdin.readline):
        seats.add(seat := asyncio.create_task(_play_seat(*json.loads(line))))
        seat.add_done_callback(seats.discard)


if __name__ == "__main__":
    start_logging()
    collect_garbage_rarely()
    run(_main())
