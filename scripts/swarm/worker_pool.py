"""A swarm's clients, spread over processes of their own."""

import asyncio
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from multiprocessing.connection import Connection
from typing import Self

from fogline.scripts.common.runtime import Failure, collect_garbage_rarely, loop_factory
from fogline.scripts.players.secret_variables import forget_secrets
from fogline.scripts.swarm.behaviours import BehaviourFactory, new_behaviour
from fogline.scripts.swarm.client import Client, ClientSpec
from fogline.scripts.swarm.counters import Counters, Timings
from fogline.server.listener.port import raise_file_limit

_UPDATE_SECONDS = 0.2
_CONNECTIONS_PER_SECOND = 1000


@dataclass
class WorkerUpdate:
    """What a worker process sends to its parent, a few times a second."""

    counters: Counters = field(default_factory=Counters)
    cpu_share: float = 0.0
    """The share of one core that it has used since the first frame."""
    is_last: bool = False
    error: str | None = None


class WorkerPool:
    """Starts its processes on entry, and ends them on exit."""

    def __init__(
        self,
        specs: Sequence[ClientSpec],
        processes: int,
        ramp_up_seconds: float = 0,
        make_behaviour: BehaviourFactory = new_behaviour,
    ) -> None:
        context = multiprocessing.get_context("spawn")
        batches = [batch for n in range(processes) if (batch := specs[n::processes])]
        ramp_up_seconds = max(ramp_up_seconds, len(specs) / _CONNECTIONS_PER_SECOND)
        self._pipes = [context.Pipe(duplex=False) for _ in batches]
        self._processes = [
            context.Process(target=_work, args=(batch, ramp_up_seconds, make_behaviour, sending))
            for batch, (_, sending) in zip(batches, self._pipes, strict=True)
        ]
        self._updates = [WorkerUpdate() for _ in batches]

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
        return all(update.is_last for update in self._updates)

    @property
    def cpu_share(self) -> float:
        """The share of one core that the busiest process has used."""
        return max(update.cpu_share for update in self._updates)

    async def read_counters(self) -> Counters:
        """Wait briefly, and sum all workers' counts. Timings arrive only once `is_done`."""
        await asyncio.sleep(_UPDATE_SECONDS)
        for number, (receiving, _) in enumerate(self._pipes):
            while not self._updates[number].is_last and receiving.poll():
                try:
                    self._updates[number] = update = receiving.recv()
                except EOFError:
                    raise Failure("one of the swarm's processes has died") from None
                if update.error:
                    raise Failure(update.error)
        return sum((update.counters for update in self._updates), Counters())


def _work(
    specs: list[ClientSpec], ramp_up: float, make_behaviour: BehaviourFactory, pipe: Connection
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides when to stop.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A script's prints are not results.
    forget_secrets()
    raise_file_limit()
    collect_garbage_rarely()
    try:
        with asyncio.Runner(loop_factory=loop_factory()) as runner:
            runner.run(_run_clients(specs, ramp_up, make_behaviour, pipe))
    except Failure as error:
        pipe.send(WorkerUpdate(error=str(error)))
    except BrokenPipeError:
        pass  # The parent is gone.


async def _run_clients(
    specs: list[ClientSpec], ramp_up: float, make_behaviour: BehaviourFactory, pipe: Connection
) -> None:
    counters = Counters()

    async def run_client(number: int, spec: ClientSpec) -> None:
        await asyncio.sleep(ramp_up * number / len(specs))
        await Client(spec, make_behaviour, counters).run()
        counters.finished += 1

    running = asyncio.gather(*(run_client(number, spec) for number, spec in enumerate(specs)))
    began = time.monotonic(), time.process_time()
    while not running.done():
        if not (counters.frames or counters.spectator_frames):
            began = time.monotonic(), time.process_time()
        await asyncio.wait([running], timeout=_UPDATE_SECONDS)
        pipe.send(WorkerUpdate(replace(counters, timings=Timings())))
    running.result()
    cpu_share = (time.process_time() - began[1]) / (time.monotonic() - began[0])
    pipe.send(WorkerUpdate(counters, cpu_share, is_last=True))
