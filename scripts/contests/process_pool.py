"""Worker processes that each run one job after another.

A job reaches its worker through a pipe, so its seed is in no process's arguments or environment.
"""

import asyncio
import os
import pickle
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from typing import TypeVar

from fogline.scripts.common.runtime import (
    Failure,
    collect_garbage_rarely,
    interrupt,
    run,
    start_logging,
)
from fogline.scripts.players.processes import killed_unless_stopped
from fogline.scripts.players.secret_variables import without_secrets

Result = TypeVar("Result")

_LENGTH_BYTES = 8
_IDLE_SECONDS = 5


class WorkerLost(Failure):
    """The process that ran a job has died. That is no bot's fault."""


class ProcessPool:
    """It starts a worker whenever none is idle, so the caller decides how many jobs run."""

    def __init__(self) -> None:
        self._idle: dict[asyncio.subprocess.Process, asyncio.Task[None]] = {}
        """Each with the task that stops it, unless a job comes first."""
        self._watchdogs: dict[asyncio.subprocess.Process, ExitStack] = {}

    async def aclose(self) -> None:
        while self._idle:
            self._idle.popitem()[1].cancel()
        await asyncio.gather(*map(self._stop, list(self._watchdogs)))

    async def run(self, job: Callable[[], Awaitable[Result]]) -> Result:
        if self._idle:
            worker, stopping = self._idle.popitem()
            stopping.cancel()
        else:
            worker = await self._start_worker()
        assert worker.stdin
        assert worker.stdout
        try:
            if not worker.stdin.is_closing():
                worker.stdin.write(pickle.dumps(job))
            length = int.from_bytes(await worker.stdout.readexactly(_LENGTH_BYTES))
            answer: Result | Failure = pickle.loads(await worker.stdout.readexactly(length))
        except asyncio.IncompleteReadError:
            await self._stop(worker)
            raise WorkerLost("a worker process has died") from None
        except asyncio.CancelledError:
            await self._stop(worker)
            raise
        self._idle[worker] = asyncio.create_task(self._stop_if_still_idle(worker))
        if isinstance(answer, Failure):
            raise answer
        return answer

    async def _start_worker(self) -> asyncio.subprocess.Process:
        worker = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "fogline.scripts.contests.process_pool"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=without_secrets(),
            # Ctrl-C must not reach it too: a second signal would cut short its bots' clean-up.
            start_new_session=True,
        )
        self._watchdogs[worker] = ExitStack()
        watchdog = killed_unless_stopped(worker.pid, lambda: worker.returncode is not None)
        self._watchdogs[worker].enter_context(watchdog)
        return worker

    async def _stop_if_still_idle(self, worker: asyncio.subprocess.Process) -> None:
        await asyncio.sleep(_IDLE_SECONDS)
        del self._idle[worker]
        await self._stop(worker)

    async def _stop(self, worker: asyncio.subprocess.Process) -> None:
        with self._watchdogs.pop(worker, ExitStack()):
            with suppress(ProcessLookupError):
                worker.terminate()
            # A signal that comes just as a job ends is lost, and the worker would wait for another.
            assert worker.stdin
            worker.stdin.close()
            await worker.communicate()


def _work() -> None:
    signal.signal(signal.SIGTERM, interrupt)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    start_logging()
    collect_garbage_rarely()
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            job = pickle.load(sys.stdin.buffer)
            try:
                answer = pickle.dumps(run(job()))
            except Failure as failure:
                answer = pickle.dumps(failure)
            answers.write(len(answer).to_bytes(_LENGTH_BYTES) + answer)
            answers.flush()


if __name__ == "__main__":
    _work()
