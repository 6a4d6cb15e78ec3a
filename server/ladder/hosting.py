"""Checking and playing hand-ins. The code runs elsewhere, and takes its seats over sockets."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from typing import Any, NamedTuple, Protocol

import structlog

from fogline.server.hosting.hosted_bots import socket_url
from fogline.server.hosting.runner import MatchRunner
from fogline.server.match.settings_request import as_request
from fogline.server.services import Services
from fogline.server.storage.hand_ins import Checked, ForfeitLog
from fogline.server.storage.ladder_rows import Ladder

log = structlog.get_logger()

START_SECONDS = 20
"""How long a hand-in may take to start."""
_RETRY_SECONDS = 5


class HostedSeat(NamedTuple):
    name: str
    token: str
    archive: bytes
    frame_bytes: int


class HandInRunner(Protocol):
    """What runs hand-ins, in the sandbox. It raises only for faults that are not a hand-in's."""

    is_remote: bool

    def slots(self) -> int:
        """How many checks and matches it can run at once, at this moment."""

    async def why_unusable(self) -> str | None: ...

    def as_zip(self, file_name: str, content: bytes) -> bytes:
        """Raises `ValueError` for an upload that is unsafe to unpack, or neither zip nor Python."""

    async def check(self, name: str, source: bytes, settings: dict[str, Any]) -> Checked: ...

    async def play(self, url: str, seats: list[HostedSeat]) -> dict[str, ForfeitLog]:
        """Returns, by name, the logs of those who forfeited."""


class Hosting:
    """The checks and matches under way, of all the server's ladders."""

    def __init__(self, runner: HandInRunner, services: Services, server_url: str) -> None:
        self.runner, self._server_url = runner, server_url
        self._store, self._frame_bytes = services.store.hand_ins, services.limits.frame_bytes
        self._ladders = services.store.ladders
        self._checks: dict[object, asyncio.Task[None]] = {}
        self._matches: dict[object, asyncio.Task[None]] = {}

    def has_room(self) -> bool:
        """For a match. More at once would take time from the bots that are playing."""
        return len(self._checks) + len(self._matches) < self.runner.slots()

    def start_check(
        self, ladder: Ladder, name: str, number: int, on_saved: Callable[[], Awaitable[None]]
    ) -> None:
        """Unless that entrant has one under way, or checks have half of the slots."""

        async def check() -> None:
            source = await self._store.source(ladder.name, name, number)
            assert source
            checked = await self.runner.check(name, source, as_request(ladder.config.settings))
            await self._store.save_check(ladder.name, name, number, checked)
            await on_saved()

        key = ladder.name, name
        if key not in self._checks and 2 * len(self._checks) < self.runner.slots():
            self._start(self._checks, key, check())

    def start_match(self, ladder: str, match: MatchRunner, tokens: Mapping[str, str]) -> None:
        """`tokens` are those of the match's hand-ins, by name."""

        async def play() -> None:
            url = socket_url(self._server_url, match.id, "play")
            try:
                seats = [
                    HostedSeat(
                        name, token, await self._store.playable(ladder, name), self._frame_bytes
                    )
                    for name, token in tokens.items()
                ]
                logs = await self.runner.play(url, seats)
            except Exception:
                await self._ladders.mark_void(match.id, "HOSTING_FAILED")
                await match.stop()  # A lost worker is nobody's loss.
                raise
            for name, forfeit_log in logs.items():
                await self._store.save_forfeit_log(ladder, name, match.id, forfeit_log)

        self._start(self._matches, match.id, play())

    async def close(self) -> None:
        tasks = [*self._checks.values(), *self._matches.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    @staticmethod
    def _start(
        tasks: dict[object, asyncio.Task[None]], key: object, work: Coroutine[Any, Any, None]
    ) -> None:
        async def run() -> None:
            try:
                await work
            except Exception as error:
                log.warning("a hand-in could not be run", job=str(key), cause=repr(error))
                await asyncio.sleep(_RETRY_SECONDS)  # Its slot stays taken, so failures are slow.

        tasks[key] = asyncio.create_task(run())
        tasks[key].add_done_callback(lambda _: tasks.pop(key))
