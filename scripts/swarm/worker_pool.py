"""A swarm's clients, spread over processes of their own."""

import asyncio
import multiprocessing
import os
import signal
import sys
import time
from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from multiprocessing.connection import Connection
from typing import Self

from fogline.scripts.common.runtime import Failure, collect_garbage_rarely, loop_factory
from fogline.scripts.swarm.behaviours import MindMaker, new_mind
from fogline.scripts.swarm.client import Drone, Role
from fogline.scripts.swarm.counters import Tally
from fogline.server.listener import raise_file_limit

_REPORT_SECONDS = 0.2
_CONNECTIONS_PER_SECOND = 1000


@dataclass
class Report:
    tally: Tally = field(default_factory=Tally)
    cpu_share: float = 0.0
    """Of one core, since the first frame."""
    is_last: bool = False
    error: str | None = None


class Crowd:
    """Starts its processes on entry, and ends them on exit."""

    def __init__(
        self,
        roles: Sequence[Role],
        processes: int,
        ramp_up_seconds: float = 0,
        mind_maker: MindMaker = new_mind,
    ) -> None:
        context = multiprocessing.get_context("spawn")
        shares = [share for n in range(processes) if (share := roles[n::processes])]
        ramp_up_seconds = max(ramp_up_seconds, len(roles) / _CONNECTIONS_PER_SECOND)
        self._pipes = [context.Pipe(duplex=False) for _ in shares]
        self._processes = [
            context.Process(target=_work, args=(share, ramp_up_seconds, mind_maker, sending))
            for share, (_, sending) in zip(shares, self._pipes, strict=True)
        ]
        self._reports = [Report() for _ in shares]

    def __enter__(self) -> Self:
        for process, (_, sending) in zip(self._processes, self._pipes, strict=True):
            process.start()
            sending.close()
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            process.kill()
            process.join()

    @property
    def is_done(self) -> bool:
        return all(report.is_last for report in self._reports)

    @property
    def cpu_share(self) -> float:
        """Of the busiest process."""
        return max(report.cpu_share for report in self._reports)

    async def tally(self) -> Tally:
        """The counts after a short wait. The times are there once the crowd `is_done`."""
        await asyncio.sleep(_REPORT_SECONDS)
        for number, (receiving, _) in enumerate(self._pipes):
            while not self._reports[number].is_last and receiving.poll():
                try:
                    self._reports[number] = report = receiving.recv()
                except EOFError:
                    raise Failure("one of the swarm's processes has died") from None
                if report.error:
                    raise Failure(report.error)
        return sum((report.tally for report in self._reports), Tally())


def _work(roles: list[Role], ramp_up: float, mind_maker: MindMaker, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides when to stop.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A script's prints are not results.
    raise_file_limit()
    collect_garbage_rarely()
    try:
        with asyncio.Runner(loop_factory=loop_factory()) as runner:
            runner.run(_fly_all(roles, ramp_up, mind_maker, pipe))
    except Failure as error:
        pipe.send(Report(error=str(error)))
    except BrokenPipeError:
        pass  # The parent is gone.


async def _fly_all(roles: list[Role], ramp_up: float, minds: MindMaker, pipe: Connection) -> None:
    tally = Tally()
    deadlines: dict[str, dict[int, float]] = defaultdict(dict)

    async def fly(number: int, role: Role) -> None:
        await asyncio.sleep(ramp_up * number / len(roles))
        await Drone(role, minds, tally, deadlines[role.match_id]).fly()
        tally.finished += 1

    flying = asyncio.gather(*(fly(number, role) for number, role in enumerate(roles)))
    began = time.monotonic(), time.process_time()
    while not flying.done():
        if not (tally.frames or tally.spectator_frames):
            began = time.monotonic(), time.process_time()
        await asyncio.wait([flying], timeout=_REPORT_SECONDS)
        pipe.send(Report(replace(tally, ack_seconds=array("f"), frame_seconds=array("f"))))
    flying.result()
    cpu_share = (time.process_time() - began[1]) / (time.monotonic() - began[0])
    pipe.send(Report(tally, cpu_share, is_last=True))
