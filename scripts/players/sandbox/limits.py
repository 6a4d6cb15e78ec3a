"""The limits that are kept from outside a sandbox: on its memory and its processes."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_PROCESS_LIMIT = 64
_POLL_SECONDS = 0.1
_STOP_SECONDS = 2
# Not the pages of mapped files: libraries are shared, and the kernel can drop them.
_MEMORY_KB = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)", re.MULTILINE)
_FIRST_PID = re.compile(rb'"child-pid": (\d+)')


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
                self.exceeded = self._limit_passed(first.pid)
            first.kill()

    def _limit_passed(self, pid: int) -> str | None:
        total_kb = 0
        for count, memory_kb in enumerate(_memory_of_tree(pid), start=1):
            total_kb += memory_kb
            if total_kb > self._memory_mb << 10:
                return f"used more than {self._memory_mb} MB of memory"
            if count > _PROCESS_LIMIT:
                return f"ran more than {_PROCESS_LIMIT} processes"
        return None


def _memory_of_tree(root: int) -> Iterator[int]:
    """The kB of each process. psutil would read every process of the machine to find these."""
    pids = [root]
    while pids:
        memory_kb = 0
        with suppress(OSError):  # A process or a thread may end while it is read.
            for thread in Path(f"/proc/{pids.pop()}/task").iterdir():
                with suppress(OSError):
                    pids += map(int, (thread / "children").read_bytes().split())
                    # Threads share their memory, but one that has ended reports none.
                    memory_kb = memory_kb or sum(
                        map(int, _MEMORY_KB.findall((thread / "status").read_bytes()))
                    )
        yield memory_kb
