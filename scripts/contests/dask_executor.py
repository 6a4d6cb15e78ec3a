"""Jobs on `dask worker`s. Dask queues them, notices a lost worker, and runs its jobs again.

A worker hands each job to a process of its own, as this machine would, so that no match shares an
interpreter with another, or with Dask.
"""

import asyncio
import logging
import secrets
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import cache, partial
from hashlib import sha256
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import distributed
from distributed.client import FutureCancelledError

from fogline.scripts.common.runtime import Failure, say
from fogline.scripts.contests.process_pool import ProcessPool, WorkerLost
from fogline.scripts.players.sandbox.bubblewrap import Sandbox
from fogline.scripts.players.sandbox.files import fogline_folders
from fogline.scripts.players.snapshots.snapshot import Snapshot

Result = TypeVar("Result")

_CONNECT_SECONDS = 10
_LEAST_JOBS_AT_ONCE = 256
"""They wait in the scheduler, so that workers who join later find work."""
_RETRIES = 2
_POOL = ProcessPool()
"""A worker's. Its processes end when the worker does."""
_UNPACKING = asyncio.Lock()
"""A snapshot that is sent again is removed first, which must not overtake its unpacking."""


@asynccontextmanager
async def dask_executor(
    address: str, jobs: int | None, sandbox: Sandbox | None
) -> AsyncIterator["_DaskExecutor"]:
    for name in ("distributed", "distributed.client"):  # Their errors are raised as well.
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = await distributed.Client(  # type: ignore[no-untyped-call]
            address, asynchronous=True, timeout=_CONNECT_SECONDS, set_as_default=False
        )
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise Failure(f"no Dask scheduler answers at {address}: {error}") from None
    executor = _DaskExecutor(client, sandbox)
    try:
        threads = await executor.check_workers()
        executor.jobs_at_once = jobs or max(_LEAST_JOBS_AT_ONCE, 2 * threads)
        yield executor
    finally:
        await executor.close()


class _DaskExecutor:
    jobs_at_once: int

    def __init__(self, client: Any, sandbox: Sandbox | None) -> None:
        self._client, self._needs = client, (_fogline_version(), sandbox)
        self._folder = f"fogline-{secrets.token_hex(8)}"
        self._plugins: list[str] = []
        self._priorities = count(0, -1)

    async def check_workers(self) -> int:
        """Refuses an unfit worker by name. Returns how many jobs they can run at once."""
        if not await self._client.nthreads():
            say(f"Waiting for a worker to join {self._client.scheduler.address}.", err=True)
            await self._client.wait_for_workers(1)
        problems = await self._client.run(_problem_with, *self._needs, on_error="return")
        workers = (await self._client.scheduler.identity(n_workers=-1))["workers"]
        for address, problem in problems.items():
            if problem and address in workers:
                name = _shown(workers[address]["name"], address)
                if isinstance(problem, Exception):
                    problem = f"cannot run Fogline {self._needs[0]}: {problem!r}"
                raise Failure(f"the worker {name} is refused: {problem}")
        return sum(worker["nthreads"] for worker in workers.values())

    async def slots(self) -> int:
        return sum((await self._client.nthreads()).values())

    async def share(self, key: str, snapshot: Snapshot) -> None:
        """As a plugin, which the scheduler sends once to each worker, now or when it joins."""
        self._plugins.append(name := f"{self._folder}/{key}")
        for _ in range(1 + _RETRIES):
            with suppress(OSError):
                await self._client.register_plugin(_SnapshotPlugin(name, snapshot), name)
                return
            await asyncio.sleep(1)  # A worker has died, and the scheduler is about to drop it.
        raise WorkerLost("a snapshot did not reach every worker, in several tries")

    async def run(self, job: Callable[[Path], Awaitable[Result]]) -> Result:
        task = partial(_run_on_worker, job, self._folder, *self._needs)
        key = f"fogline-{secrets.token_hex(16)}"
        try:
            answer: Result | Failure = await self._client.submit(
                task, key=key, retries=_RETRIES, priority=next(self._priorities)
            )
        except distributed.KilledWorker:
            raise WorkerLost("several workers have died on one job") from None
        except (FutureCancelledError, distributed.client.ClosedClientError):
            raise Failure("the connection to the Dask scheduler was lost") from None
        if isinstance(answer, Failure):
            raise answer
        return answer

    async def close(self) -> None:
        with suppress(OSError):
            for name in self._plugins if self._client.status == "running" else ():
                await self._client.unregister_worker_plugin(name)
        await self._client.close()


# What runs on the workers.


class _SnapshotPlugin(distributed.WorkerPlugin):
    def __init__(self, folder: str, snapshot: Snapshot) -> None:
        self._folder, self._snapshot = folder, snapshot

    async def setup(self, worker: distributed.Worker) -> None:
        folder = Path(worker.local_directory, self._folder)
        async with _UNPACKING:
            await asyncio.to_thread(self._snapshot.unpack, folder)
        del self._snapshot

    async def teardown(self, worker: distributed.Worker) -> None:
        folder = Path(worker.local_directory, self._folder)
        async with _UNPACKING:
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)


async def _run_on_worker(
    job: Callable[[Path], Awaitable[Result]], folder: str, wanted: str, sandbox: Sandbox | None
) -> Result | Failure:
    """Only the loss of a process is raised, since Dask runs a task again if it raises."""
    worker = distributed.get_worker()
    if problem := _problem_with(wanted, sandbox):  # It has joined since the others were checked.
        return Failure(f"the worker {_shown(worker.name, worker.address)} is refused: {problem}")
    try:
        return await _POOL.run(partial(job, Path(worker.local_directory, folder)))
    except WorkerLost:
        raise
    except Failure as failure:
        return failure


@cache
def _problem_with(wanted: str, sandbox: Sandbox | None) -> str | None:
    if _fogline_version() != wanted:
        return f"it has Fogline {_fogline_version()}, and this machine has {wanted}"
    try:
        if sandbox:
            sandbox.check()
    except Failure as failure:
        return str(failure)
    return None


@cache
def _fogline_version() -> str:
    """With a digest of the source, since two checkouts of one version can still differ."""
    files = (file for folder in fogline_folders() for file in sorted(folder.rglob("*.py")))
    digest = sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    return f"{version('fogline')} ({digest[:8]})"


def _shown(name: object, address: str) -> str:
    return address if name == address else f"{name} ({address})"
