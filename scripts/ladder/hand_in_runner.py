"""Runs a server's hand-ins on an executor, which it opens at first need and after a loss."""

import asyncio
import io
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import structlog

from fogline.scripts.common.runtime import Failure
from fogline.scripts.contests.executor import Executor, open_executor
from fogline.scripts.ladder.hosted_jobs import check_job, seats_job
from fogline.scripts.players.sandbox.bubblewrap import Sandbox
from fogline.scripts.players.snapshots.archives import read_zip, write_zip
from fogline.scripts.players.snapshots.files import checked
from fogline.scripts.players.snapshots.hand_in import BOT_FILE
from fogline.server.ladder.hosting import HostedSeat
from fogline.server.storage.hand_ins import Checked, ForfeitLog

Result = TypeVar("Result")

log = structlog.get_logger()

_POLL_SECONDS, _REOPEN_SECONDS, _PATIENCE_SECONDS = 1, 10, 15


class SandboxedHandIns:
    def __init__(self, cluster: str | None, jobs: int | None, sandbox: Sandbox) -> None:
        self.is_remote, self._sandbox = bool(cluster), sandbox
        self._open = partial(open_executor, cluster, jobs, sandbox)
        self._executor: Executor | None = None
        self._slots, self._problem = 0, "no worker has joined the cluster"
        self._has_tried = asyncio.Event()
        self._keeping_open: asyncio.Task[None] | None = None

    async def aclose(self) -> None:
        if self._keeping_open:
            self._keeping_open.cancel()
            await asyncio.wait([self._keeping_open])

    def slots(self) -> int:
        self._keeping_open = self._keeping_open or asyncio.create_task(self._keep_open())
        return self._slots

    async def why_unusable(self) -> str | None:
        self.slots()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._has_tried.wait(), _PATIENCE_SECONDS)
        return None if self._executor else self._problem

    def as_zip(self, file_name: str, content: bytes) -> bytes:
        if file_name.lower().endswith(".py"):
            return write_zip({BOT_FILE: content})
        if not file_name.lower().endswith(".zip"):
            raise ValueError("is neither a .zip nor a .py file; zip any other bot with a bot.toml")
        try:
            checked(read_zip(io.BytesIO(content), only_links=True))
        except Failure as failure:
            raise ValueError(str(failure)) from None
        return content

    async def check(self, name: str, source: bytes, settings: dict[str, Any]) -> Checked:
        return await self._run(partial(check_job, name, source, settings, self._sandbox))

    async def play(self, url: str, seats: list[HostedSeat]) -> dict[str, ForfeitLog]:
        return await self._run(partial(seats_job, url, seats, self._sandbox))

    async def _run(self, job: Callable[[Path], Awaitable[Result]]) -> Result:
        if not self._executor:
            raise Failure(self._problem)
        return await self._executor.run(job)

    async def _keep_open(self) -> None:
        while True:
            try:
                async with self._open() as self._executor:
                    while True:
                        self._slots = await self._executor.slots()
                        self._has_tried.set()
                        await asyncio.sleep(_POLL_SECONDS)
            except Exception as error:  # Dask raises errors of many kinds for a lost scheduler.
                self._executor, self._slots, self._problem = None, 0, str(error)
                log.error("hand-ins cannot run", cause=self._problem)
            self._has_tried.set()
            await asyncio.sleep(_REOPEN_SECONDS)
