"""Forking each file bot's process from one that has loaded Fogline, which is most of a start.

That parent never runs a bot or hears of a match, so every child is as fresh as a new process.
"""

import atexit
import ctypes
import gc
import os
import pickle
import select
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import fogline.engine
from fogline.scripts.players import python_host

MARK = "FOGLINE_PROCESS_MARK"
_REQUEST_BYTES = 2**18

_parents: dict[object, tuple[subprocess.Popen[bytes], socket.socket]] = {}
"""By the variables that Python reads only when it starts."""


@cache
def can_fork() -> bool:
    """It needs Linux 5.3, and no container that forbids process descriptors."""
    with suppress(AttributeError, OSError):
        os.close(os.pidfd_open(os.getpid()))
        return True
    return False


class ForkedHost:
    """As much of a `Popen` as a `BotProcess` uses."""

    def __init__(
        self, arguments: Sequence[str], folder: Path | None, env: Mapping[str, str], log_fd: int
    ) -> None:
        (its_input, our_input), (our_output, its_output) = os.pipe(), os.pipe()
        self.stdin, self.stdout = os.fdopen(our_input, "wb", 0), os.fdopen(our_output, "rb", 0)
        self._status, its_status = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with its_status, os.fdopen(its_input), os.fdopen(its_output):
            request = pickle.dumps((arguments, folder or Path.cwd(), env))
            fds = its_input, its_output, log_fd, its_status.fileno()
            socket.send_fds(_parent(env), [request], fds)
        if not (pid := self._status.recv(_REQUEST_BYTES)):
            raise OSError(0, "the process that it is forked from has ended")
        self.pid = int(pid)
        self.returncode: int | None = None
        self._status.setblocking(False)

    def poll(self) -> int | None:
        if self.returncode is None:
            with suppress(BlockingIOError):
                self.returncode = int(self._status.recv(_REQUEST_BYTES) or -1)
                self._status.close()
        return self.returncode


def _parent(env: Mapping[str, str]) -> socket.socket:
    key = frozenset(item for item in env.items() if item[0].startswith(("PYTHON", "LC_", "LANG")))
    if key not in _parents or _parents[key][0].poll() is not None:
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            command, unmarked = [sys.executable, "-P", "-m", __name__], "0" * len(env[MARK])
            parent = subprocess.Popen(
                command, stdin=theirs.fileno(), env={**env, MARK: unmarked}, start_new_session=True
            )
        atexit.register(parent.wait)
        atexit.register(ours.close)
        _parents[key] = parent, ours
    return _parents[key][1]


def _fork_on_request() -> None:
    """Returns only in a child. Its status socket gets its id, and later its exit status."""
    children: dict[int, tuple[int, int]] = {}
    with socket.socket(fileno=os.dup(0)) as requests:
        while True:
            ready = select.select([requests.fileno(), *children], [], [])[0]
            for ended in children.keys() & ready:
                _report_exit(ended, *children.pop(ended))
            if requests.fileno() not in ready:
                continue
            request, fds, _, _ = socket.recv_fds(requests, _REQUEST_BYTES, 4)
            if not request:
                os._exit(0)
            *pipes, status = fds
            if not (pid := os.fork()):
                os.setsid()
                os.write(status, b"%d" % os.getpid())
                for number, pipe in enumerate(pipes):
                    os.dup2(pipe, number)
                for fd in (*fds, *children, *(status for _, status in children.values())):
                    os.close(fd)
                return _take_place(*pickle.loads(request))
            children[os.pidfd_open(pid)] = pid, status
            for pipe in pipes:
                os.close(pipe)


def _report_exit(pidfd: int, pid: int, status: int) -> None:
    with suppress(OSError):
        os.write(status, b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    os.close(status)
    os.close(pidfd)


def _take_place(arguments: Sequence[str], folder: Path, env: Mapping[str, str]) -> None:
    # Other processes see the environment that this one started with, so its mark changes in place.
    getenv = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)(("getenv", ctypes.CDLL(None)))
    ctypes.memmove(getenv(MARK.encode()), env[MARK].encode(), len(env[MARK]))
    for name in os.environ.keys() - env.keys():
        del os.environ[name]
    os.environ.update(env)
    os.chdir(folder)
    sys.argv[1:] = arguments


if __name__ == "__main__":
    for public_name in dir(fogline.engine):
        getattr(fogline.engine, public_name)
    gc.freeze()
    _fork_on_request()
    python_host.main()
