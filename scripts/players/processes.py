"""Running a bot as a separate process, and stopping it with all of its child processes."""

import asyncio
import os
import secrets
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies

import psutil

from fogline.engine.text import printable
from fogline.protocol.client.reconnecting import is_loopback
from fogline.scripts.common.files import file_errors
from fogline.scripts.common.programs import find_program
from fogline.scripts.common.runtime import Failure
from fogline.scripts.players.folder_copy import fresh_copy
from fogline.scripts.players.forked_host import MARK, ForkedHost, can_fork
from fogline.scripts.players.logs import EscapedLog, LogByTick, limited_log
from fogline.scripts.players.sandbox.bubblewrap import Sandbox, inherited_variables
from fogline.scripts.players.sandbox.gateway_relay import inside_host, inside_url, relay_to
from fogline.scripts.players.sandbox.limits import UsageMonitor
from fogline.scripts.players.secret_variables import without_secrets
from fogline.scripts.players.specs import BotSpec

if sys.platform == "win32":
    from asyncio.windows_utils import Popen  # Its pipes can be used by an event loop.
else:
    from subprocess import Popen

LOGS = Path("fogline-logs")
LONGEST_LINE_BYTES = 2**22
_MOST_UNREAD_BYTES = 2**20
_POLL_SECONDS = 0.005

_REDIRECT = Path(__file__).parent / "sdk_redirect"
_LOOPBACK = "127.0.0.1,localhost,::1"
_TIME_TO_STOP_SECONDS = 1


@dataclass(frozen=True)
class ProcessOptions:
    """Options for the bots that run as separate processes."""

    logs: Path | None = LOGS
    """The folder for their output. None sends it to our stderr."""
    connect_seconds: float = 30
    allows_network: bool = False
    is_debugging: bool = False
    """The bots get our stdin, for a debugger."""
    sandbox: Sandbox | None = None
    keeps_output: bool = True
    """The files that a bot writes in its copy of a folder, outside the sandbox."""
    log_by_tick: LogByTick | None = None

    def output_of(self, name: str) -> Path:
        """For the files that a bot wrote in its copy of a folder."""
        return (self.logs or LOGS) / f"{name}.output"


@dataclass(frozen=True)
class SeatAddress:
    """What a command needs to connect."""

    server_url: str
    socket_url: str
    token: str

    def in_sandbox(self) -> "SeatAddress":
        return SeatAddress(inside_url(self.server_url), inside_url(self.socket_url), self.token)


class BotProcess:
    """A running program. No method blocks, whatever the program does or fails to do."""

    def __init__(
        self, popen: Popen[bytes] | ForkedHost, log_fd: int, monitor: UsageMonitor | None
    ) -> None:
        self._popen, self._log_fd, self._monitor = popen, log_fd, monitor
        self.output = asyncio.StreamReader(LONGEST_LINE_BYTES)
        self._input: asyncio.WriteTransport | None = None
        self.is_stopped = False

    async def connect_pipes(self, stack: ExitStack) -> None:
        """uvloop's own subprocesses would get sockets, which `/dev/stdin` cannot open."""
        loop, protocol = asyncio.get_running_loop(), asyncio.StreamReaderProtocol(self.output)
        reading, _ = await loop.connect_read_pipe(lambda: protocol, self._popen.stdout)
        stack.callback(reading.close)
        self._input, _ = await loop.connect_write_pipe(asyncio.Protocol, self._popen.stdin)

    @property
    def is_far_behind(self) -> bool:
        return bool(self._input and self._input.get_write_buffer_size() > _MOST_UNREAD_BYTES)

    @property
    def status(self) -> int | None:
        return self._popen.returncode

    @property
    def limit_passed(self) -> str | None:
        """The limit that the sandbox killed it for, in words."""
        return self._monitor.exceeded if self._monitor else None

    def send(self, data: bytes) -> None:
        if self._input and not self._input.is_closing():
            self._input.write(data)

    def log(self, line: str) -> None:
        """Add a line to what the program prints."""
        with suppress(OSError):
            os.write(self._log_fd, f"{printable(line)}\n".encode())

    async def reads_its_input(self) -> bool:
        """Wait until it has read all that it was sent. False if it ends first."""
        await asyncio.sleep(0)  # uvloop writes at the end of a pass of the loop.
        while self._popen.poll() is None:
            if self._input and not self._input.is_closing() and not _unread(self._popen.stdin):
                return True
            await asyncio.sleep(_POLL_SECONDS)
        return False

    async def wait(self, seconds: float | None = None) -> None:
        """Until it has exited, or for at most `seconds`."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._popen.poll() is None:  # noqa: ASYNC110
                    await asyncio.sleep(_POLL_SECONDS)

    async def why_it_ended(self) -> str:
        await self.wait(_TIME_TO_STOP_SECONDS)
        if self.status is None:
            return "closed its standard output"
        return self.limit_passed or f"exited early, with status {self.status}"

    async def stop(self, mark: str) -> None:
        """Close its input, and give it a moment to save its files before it is ended."""
        if self._input and not self._input.is_closing():
            self._input.abort()
        await self.wait(_TIME_TO_STOP_SECONDS)
        await _end_processes(self._popen.pid, mark)
        await self.wait(_TIME_TO_STOP_SECONDS)
        self.is_stopped = True


@asynccontextmanager
async def started_process(
    name: str, spec: BotSpec, options: ProcessOptions, address: SeatAddress | None = None
) -> AsyncIterator[BotProcess]:
    """A command gets an `address`, and any other bot gets pipes as its stdin and stdout.

    However this ends, none of the bot's processes is left.
    """
    async with AsyncExitStack() as outer_stack:
        stack = outer_stack.enter_context(ExitStack())
        folder, monitor, pass_fds, launcher = None, None, tuple[int, ...](), list[str]()
        if address and options.sandbox:
            launcher, relay_fd = await outer_stack.enter_async_context(relay_to(address.server_url))
            address, pass_fds = address.in_sandbox(), (relay_fd,)
        command = spec.command(address.server_url, address.token) if address else spec.command()
        environment = _environment(options, address, stack)
        log_fd = _open_log(name, options, stack)
        if options.sandbox:
            host = inside_host(address.server_url) if address else ""
            wrapping = options.sandbox.wrap(command, spec.folder, spec.linked or (), launcher, host)
            wrapped = stack.enter_context(wrapping)
            command, monitor = wrapped.command, wrapped.monitor
            pass_fds += wrapped.pass_fds
        elif spec.folder:
            output = options.output_of(name) if options.keeps_output else None
            folder = stack.enter_context(fresh_copy(spec.folder, output, spec.linked is not None))
        if options.is_debugging and spec.is_file and sys.platform != "win32":
            pass_fds = (os.dup(0),)
            stack.callback(os.close, *pass_fds)
            environment["FOGLINE_TERMINAL_FD"] = str(*pass_fds)
        command_stdin = 0 if options.is_debugging else subprocess.DEVNULL
        is_forked = spec.is_file and not (options.sandbox or options.is_debugging) and can_fork()
        popen: Popen[bytes] | ForkedHost
        try:
            if is_forked:
                popen = ForkedHost(command[-2:], folder, environment, log_fd)
            else:
                popen = Popen(  # noqa: ASYNC220
                    [find_program(command[0], folder) or command[0], *command[1:]],
                    bufsize=0,
                    stdin=command_stdin if address else subprocess.PIPE,
                    stdout=log_fd if address else subprocess.PIPE,
                    stderr=log_fd,
                    pass_fds=pass_fds,
                    cwd=folder,
                    env=environment,
                    # Its own session keeps Ctrl-C from it, and lets us find its children.
                    start_new_session=True,
                )
        except OSError as error:
            raise Failure(f"could not be started: {command[0]}: {error.strerror}") from None
        process = BotProcess(popen, log_fd, monitor)
        try:
            stack.enter_context(killed_unless_stopped(popen.pid, lambda: process.is_stopped))
            if not address:
                await process.connect_pipes(stack)
            yield process
        finally:
            stopping = asyncio.create_task(process.stop(environment[MARK]))
            try:
                await asyncio.shield(stopping)
            finally:
                await stopping  # Also if this task is cancelled meanwhile.


@contextmanager
def killed_unless_stopped(leader: int, is_stopped: Callable[[], bool]) -> Iterator[None]:
    """Kills a process group that we leave running: after a second Ctrl-C, or if we get SIGKILL.

    A shell does that, once its pipe from us closes.
    """
    if sys.platform == "win32":
        yield
        return
    script = f"read _; kill -s KILL -- -{leader} 2>/dev/null"
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    with subprocess.Popen(["/bin/sh", "-c", script], start_new_session=True, **pipes) as watchdog:
        try:
            yield
        finally:
            if is_stopped():
                watchdog.kill()


def _open_log(name: str, options: ProcessOptions, stack: ExitStack) -> int:
    if options.logs is None:  # Our stdout is for the result, so a bot's output goes to stderr.
        return stack.enter_context(limited_log(EscapedLog())) if options.sandbox else 2
    with file_errors(options.logs):
        options.logs.mkdir(parents=True, exist_ok=True)
        file = stack.enter_context((options.logs / f"{name}.log").open("wb"))
    return stack.enter_context(limited_log(file, options.log_by_tick))


def _unread(pipe: Any) -> int:
    """The bytes in a pipe. Only Linux tells that to its writing end."""
    if sys.platform != "linux":
        return 0
    import fcntl
    import termios

    return int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), sys.byteorder)


def _environment(
    options: ProcessOptions, address: SeatAddress | None, stack: ExitStack
) -> dict[str, str]:
    environment = (inherited_variables() if options.sandbox else without_secrets()) | {
        MARK: secrets.token_hex(8),
        "PYTHONIOENCODING": "utf-8",  # Logs are read as UTF-8, whatever the locale.
        "PYTHONUNBUFFERED": "1",  # Or the last lines of a bot that is killed would be lost.
    }
    if options.is_debugging:
        environment["FOGLINE_DEBUG"] = "1"
    if address:
        environment |= _address_variables(address)
    if options.sandbox:
        return environment  # It has no network, and a proxy's address may hold a password.
    if options.allows_network:
        return environment | _proxy_variables(getproxies())
    # With their proxy at a closed port, HTTP clients reach only loopback and the seat's server.
    kept = {key: value for key, value in environment.items() if not key.lower().endswith("_proxy")}
    dead = f"http://127.0.0.1:{stack.enter_context(_dead_port())}"
    proxies = {"http": dead, "https": dead}
    if address and not is_loopback(address.server_url):
        proxies["no"] = urlsplit(address.server_url).hostname or ""
    return kept | _proxy_variables(proxies)


def _address_variables(address: SeatAddress) -> dict[str, str]:
    return {
        "FOGLINE_URL": address.socket_url,
        "FOGLINE_TOKEN": address.token,
        "FOGLINE_GATEWAY_URL": address.server_url,
        "ARENA_HERO_BASE_URL": address.server_url,
        "ARENA_HERO_API_KEY": address.token,
        "PYTHONPATH": os.pathsep.join(filter(None, [str(_REDIRECT), os.environ.get("PYTHONPATH")])),
    }


def _proxy_variables(proxies: Mapping[str, str]) -> dict[str, str]:
    """All of them, since `NO_PROXY` alone would hide the proxy that Windows or macOS has set."""
    bypassed = ",".join(filter(None, [_LOOPBACK, proxies.get("no")]))
    variables = {f"{scheme}_proxy": url for scheme, url in {**proxies, "no": bypassed}.items()}
    return variables | {key.upper(): value for key, value in variables.items()}


@contextmanager
def _dead_port() -> Iterator[int]:
    """A port that refuses connections: bound, so that nobody else takes it, but not listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


async def _end_processes(leader: int, mark: str) -> None:
    """SIGTERM, then SIGKILL. It keeps scanning, because a watchdog may restart the bot."""
    loop = asyncio.get_running_loop()
    kill_at = loop.time() + _TIME_TO_STOP_SECONDS
    asked: set[psutil.Process] = set()
    while processes := [p for p in psutil.process_iter() if _belongs_to_bot(p, leader, mark)]:
        for process in processes:
            with suppress(psutil.Error):
                if loop.time() > kill_at:
                    process.kill()
                elif process not in asked:
                    process.terminate()
        asked.update(processes)
        if loop.time() > kill_at + _TIME_TO_STOP_SECONDS:
            return  # These survived SIGKILL, so waiting longer would not help.
        await asyncio.sleep(0.05)


def _belongs_to_bot(process: psutil.Process, leader: int, mark: str) -> bool:
    """A child that left the bot's session is recognised by the mark in its environment."""
    try:
        if process.create_time() < _STARTED_AT or process.status() == psutil.STATUS_ZOMBIE:
            return False
        in_session = os.getsid(process.pid) == leader if os.name == "posix" else False
        return in_session or process.environ().get(MARK) == mark
    except (psutil.Error, OSError):
        return False


_STARTED_AT = psutil.Process().create_time()
