"""Playing many local matches at once, in worker processes that each play one after another.

A job reaches its worker through a pipe, so its seed is in no process's arguments or environment.
"""

import asyncio
import os
import pickle
import signal
import sys
from contextlib import ExitStack, suppress
from typing import Self

from fogline.protocol import End
from fogline.scripts.common.runtime import (
    Failure,
    collect_garbage_rarely,
    interrupt,
    run,
    start_logging,
)
from fogline.scripts.contests.match import MatchJob, checked_settings, play_match
from fogline.scripts.contests.reports import BotStats, MatchOutcome
from fogline.scripts.players.processes import killed_unless_stopped
from fogline.scripts.players.specs import seated

_LENGTH_BYTES = 4


class MatchPool:
    """It starts a worker whenever none is idle, so the caller decides how many matches run."""

    def __init__(self) -> None:
        self._idle: list[asyncio.subprocess.Process] = []
        self._workers: list[asyncio.subprocess.Process] = []
        self._watchdogs = ExitStack()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        with self._watchdogs:
            await asyncio.gather(*map(_stop, self._workers))

    async def play(self, job: MatchJob) -> MatchOutcome:
        """If the worker dies, the match is void."""
        settings = checked_settings(job.specs, job.settings)
        worker = self._idle.pop() if self._idle else await self._start_worker()
        assert worker.stdin
        assert worker.stdout
        try:
            if not worker.stdin.is_closing():
                worker.stdin.write(pickle.dumps(job))
            length = int.from_bytes(await worker.stdout.readexactly(_LENGTH_BYTES))
            answer: MatchOutcome | Failure = pickle.loads(await worker.stdout.readexactly(length))
        except asyncio.IncompleteReadError:
            reports = {
                name: BotStats(name, spec, job.options).report()
                for name, spec in seated(job.specs, settings.scenario_players).items()
            }
            return MatchOutcome(End("ERROR", 0, [], settings.seed, void=True), reports)
        except asyncio.CancelledError:
            self._workers.remove(worker)
            await _stop(worker)
            raise
        self._idle.append(worker)
        if isinstance(answer, Failure):
            raise answer
        return answer

    async def _start_worker(self) -> asyncio.subprocess.Process:
        worker = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", __name__),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            # Ctrl-C must not reach it too: a second signal would cut short its bots' clean-up.
            start_new_session=True,
        )
        self._workers.append(worker)
        watchdog = killed_unless_stopped(worker.pid, lambda: worker.returncode is not None)
        self._watchdogs.enter_context(watchdog)
        return worker


async def _stop(worker: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        worker.terminate()
    # A signal that comes just as a match ends is lost, and the worker would wait for another job.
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
                answer = pickle.dumps(run(play_match(job)))
            except Failure as failure:
                answer = pickle.dumps(Failure(str(failure)))
            answers.write(len(answer).to_bytes(_LENGTH_BYTES) + answer)
            answers.flush()


if __name__ == "__main__":
    _work()
