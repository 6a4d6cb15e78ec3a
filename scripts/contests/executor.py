"""Where jobs such as matches and builds run: in processes on this machine, or on a Dask cluster."""

import asyncio
import os
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol, TypeVar

from fogline.scripts.common.runtime import Failure
from fogline.scripts.contests.process_pool import ProcessPool
from fogline.scripts.players.sandbox.bubblewrap import Sandbox
from fogline.scripts.players.snapshots.snapshot import Snapshot

Result = TypeVar("Result")


class Executor(Protocol):
    jobs_at_once: int
    """How many jobs a caller should keep under way."""

    async def slots(self) -> int:
        """How many jobs can run at this moment, with none waiting."""

    async def share(self, key: str, snapshot: Snapshot) -> None:
        """Have it unpacked, in a folder named `key`, wherever jobs run."""

    async def run(self, job: Callable[[Path], Awaitable[Result]]) -> Result:
        """`job` is pickled, and is given the folder that holds the snapshots' folders.

        Raises the job's `Failure`, or `WorkerLost`.
        """


@asynccontextmanager
async def open_executor(
    cluster: str | None, jobs: int | None, sandbox: Sandbox | None
) -> AsyncIterator[Executor]:
    """Refuses unless `sandbox` works wherever jobs will run."""
    if cluster:
        if cluster.rpartition("://")[0] not in ("", "tcp", "tls"):
            raise Failure(f"--cluster takes tcp://HOST:8786 or tls://HOST:8786, not {cluster}")
        if not find_spec("distributed"):
            raise Failure("--cluster needs Dask: in Fogline's checkout, pip install '.[cluster]'")
        from fogline.scripts.contests.dask_executor import dask_executor

        async with dask_executor(cluster, jobs, sandbox) as executor:
            yield executor
        return
    if sandbox:
        sandbox.check()
    with tempfile.TemporaryDirectory(prefix="fogline-bots-") as snapshots:
        async with aclosing(ProcessPool()) as pool:
            yield LocalExecutor(pool.run, Path(snapshots), jobs or os.cpu_count() or 1)


class LocalExecutor:
    def __init__(
        self, call: Callable[[Any], Awaitable[Any]], snapshots: Path, jobs_at_once: int
    ) -> None:
        """`call` runs an async function of no arguments."""
        self._call, self._snapshots, self.jobs_at_once = call, snapshots, jobs_at_once

    async def slots(self) -> int:
        return self.jobs_at_once

    async def share(self, key: str, snapshot: Snapshot) -> None:
        await asyncio.to_thread(snapshot.unpack, self._snapshots / key)

    async def run(self, job: Callable[[Path], Awaitable[Result]]) -> Result:
        result: Result = await self._call(partial(job, self._snapshots))
        return result
