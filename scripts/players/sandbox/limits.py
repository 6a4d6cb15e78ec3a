"""The limits that are kept from outside a sandbox: on its memory, processes and share of a core."""

import math
import os
import re
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import psutil

_PROCESS_LIMIT = 64
_POLL_SECONDS = 0.1
_STOP_SECONDS = 2
# Not the pages of mapped files: libraries are shared, and the kernel can drop them.
_MEMORY_KB = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)", re.MULTILINE)
_NICE_STEP = 1.25
"""How many times less of a contested core a thread gets for each step of its niceness."""
_LOOKS_WHILE_BUSY = 2
_FIRST_PID = re.compile(rb'"child-pid": (\d+)')


class _Process(NamedTuple):
    memory_kb: int
    threads: list[int]
    busy_threads: int


class UsageMonitor:
    """Kills a sandbox when its processes together pass a limit, or on `close`.

    bubblewrap writes the id of the sandbox's first process to `info_fd`. When that process
    dies, the kernel kills all the others.
    """

    def __init__(self, memory_mb: int) -> None:
        self.exceeded: str | None = None
        """The limit that the bot was killed for, in words."""
        self._memory_mb = memory_mb
        self._stopping = threading.Event()
        self._busy_threads = deque([1], maxlen=_LOOKS_WHILE_BUSY)
        reader, self.info_fd = os.pipe()
        self._thread = threading.Thread(target=self._watch, args=(reader,), daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stopping.set()
        os.close(self.info_fd)
        self._thread.join(_STOP_SECONDS)

    def _watch(self, reader: int) -> None:
        with open(reader, "rb") as info, suppress(psutil.NoSuchProcess):
            if not (found := next(filter(None, map(_FIRST_PID.search, info)), None)):
                return
            first = psutil.Process(int(found[1]))
            while not (self.exceeded or self._stopping.wait(_POLL_SECONDS)) and first.is_running():
                processes = list(islice(_processes_under(first.pid), _PROCESS_LIMIT + 1))
                self.exceeded = self._limit_passed(processes)
                self._share_the_core(processes)
            first.kill()

    def _limit_passed(self, processes: list[_Process]) -> str | None:
        if sum(process.memory_kb for process in processes) > self._memory_mb << 10:
            return f"used more than {self._memory_mb} MB of memory"
        return f"ran more than {_PROCESS_LIMIT} processes" if processes[_PROCESS_LIMIT:] else None

    def _share_the_core(self, processes: list[_Process]) -> None:
        """Where a core is shared out by thread, many busy ones must together weigh as one."""
        self._busy_threads.append(max(1, sum(process.busy_threads for process in processes)))
        own = os.getpriority(os.PRIO_PROCESS, 0)
        niceness = own + round(math.log(min(self._busy_threads), _NICE_STEP))
        for thread in (thread for process in processes for thread in process.threads):
            with suppress(OSError):
                if os.getpriority(os.PRIO_PROCESS, thread) < niceness:
                    os.setpriority(os.PRIO_PROCESS, thread, niceness)


def _processes_under(root: int) -> Iterator[_Process]:
    """psutil would read every process of the machine to find these."""
    pids = [root]
    while pids:
        memory_kb, threads, busy_threads = 0, [], 0
        with suppress(OSError):  # A process or a thread may end while it is read.
            for thread in Path(f"/proc/{pids.pop()}/task").iterdir():
                with suppress(OSError):
                    pids += map(int, (thread / "children").read_bytes().split())
                    status = (thread / "status").read_bytes()
                    # Threads share their memory, but one that has ended reports none.
                    memory_kb = memory_kb or sum(map(int, _MEMORY_KB.findall(status)))
                    threads.append(int(thread.name))
                    busy_threads += b"\nState:\tR" in status
        yield _Process(memory_kb, threads, busy_threads)
