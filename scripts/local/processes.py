"""Running a bot as a separate process, and stopping it with all of its child processes."""

import asyncio
import os
import secrets
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, Self
from urllib.parse import urlsplit
from urllib.request import getproxies

import psutil

from fogline.protocol.client.reconnecting import is_loopback
from fogline.scripts.common.files import file_errors
from fogline.scripts.common.programs import find_program
from fogline.scripts.common.runtime import Failure
from fogline.scripts.local.bot_specs import BotSpec
from fogline.scripts.local.folder_copy import fresh_copy
from fogline.scripts.local.sandbox.bubblewrap import Sandbox, inherited_variables
from fogline.scripts.local.sandbox.layout import laid_out
from fogline.scripts.local.sandbox.limits import UsageMonitor

LONGEST_ANSWER_BYTES = 2**20

_REDIRECT = Path(__file__).parent / "sdk_redirect"
_LOOPBACK = "127.0.0.1,localhost,::1"
_MARK = "FOGLINE_PROCESS_MARK"
_TIME_TO_STOP_SECONDS = 1
_TAIL_BYTES, _TAIL_LINES = 4096, 8


@dataclass(frozen=True)
class ProcessOptions:
    """Options for the bots that run as separate processes."""

    logs: Path = Path("fogline-logs")
    connect_seconds: float = 30
    allows_network: bool = False
    is_debugging: bool = False
    """The bots get the terminal in place of a log."""
    sandbox: Sandbox | None = None

    def hiding(self, specs: Sequence[BotSpec], *paths: Path | None) -> Self:
        """In a sandbox, keep from each of these bots its rivals and `paths`."""
        return replace(self, sandbox=self.sandbox and self.sandbox.hiding(specs, *paths))

    def log_of(self, name: str) -> Path:
        return self.logs / f"{name}.log"

    def output_of(self, name: str) -> Path:
        """For the files that a bot wrote in its copy of a folder."""
        return self.logs / f"{name}.output"

    def last_lines(self, name: str) -> list[str]:
        with suppress(OSError), self.log_of(name).open("rb") as log:
            log.seek(max(0, log.seek(0, os.SEEK_END) - _TAIL_BYTES))
            return log.read().decode(errors="replace").strip().splitlines()[-_TAIL_LINES:]
        return []


@dataclass(frozen=True)
class SeatAddress:
    """What a command needs to connect."""

    server_url: str
    socket_url: str
    token: str


@dataclass(frozen=True)
class BotProcess:
    process: asyncio.subprocess.Process
    monitor: UsageMonitor | None

    def why_it_ended(self) -> str:
        exceeded = self.monitor and self.monitor.exceeded
        return exceeded or f"exited early, with status {self.process.returncode}"


@asynccontextmanager
async def started_process(
    name: str,
    spec: BotSpec,
    options: ProcessOptions,
    address: SeatAddress | None = None,
    log: IO[bytes] | None = None,
) -> AsyncIterator[BotProcess]:
    """A command gets an `address`, and any other bot gets pipes as its stdin and stdout.

    Its output goes to `log`, or else to its file in the logs' folder.
    However this ends, none of the bot's processes is left.
    """
    if options.sandbox:
        spec, layout = laid_out(spec)
    command = spec.command(address.server_url, address.token) if address else spec.command()
    with ExitStack() as stack:
        environment = _environment(options, address, stack)
        streams = _streams(name, options, address is None, log, stack)
        if terminal := streams.get("pass_fds"):
            environment["FOGLINE_TERMINAL_FD"] = str(terminal[0])
        folder, monitor = None, None
        if options.sandbox:
            wrapped = stack.enter_context(
                options.sandbox.wrap(command, layout, streams["stderr"], has_network=bool(address))
            )
            command, monitor = wrapped.command, wrapped.monitor
            streams |= {"stderr": wrapped.log_fd, "pass_fds": wrapped.pass_fds}
            if address:
                streams["stdout"] = wrapped.log_fd
        elif spec.folder:
            folder = stack.enter_context(fresh_copy(spec.folder, options.output_of(name)))
        try:
            process = await asyncio.create_subprocess_exec(
                find_program(command[0], folder),
                *command[1:],
                cwd=folder,
                env=environment,
                limit=LONGEST_ANSWER_BYTES,
                # Its own session keeps Ctrl-C from it, and lets us find its children.
                start_new_session=True,
                **streams,
            )
        except OSError as error:
            raise Failure(f"could not be started: {command[0]}: {error.strerror}") from None
        try:
            stack.enter_context(killed_if_we_die(process.pid))
            yield BotProcess(process, monitor)
        finally:
            await _end_processes(process.pid, environment[_MARK])
            if process.stdin:
                process.stdin.close()
            await process.wait()


@contextmanager
def killed_if_we_die(leader: int) -> Iterator[None]:
    """After SIGKILL we could not tidy up, so a shell waits for its pipe from us to close."""
    if sys.platform == "win32":
        yield
        return
    script = f"read _; kill -s KILL -- -{leader} 2>/dev/null"
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    with subprocess.Popen(["/bin/sh", "-c", script], start_new_session=True, **pipes) as watchdog:
        try:
            yield
        finally:
            watchdog.kill()


def _streams(
    name: str, options: ProcessOptions, is_piped: bool, log: IO[bytes] | None, stack: ExitStack
) -> dict[str, Any]:
    streams: dict[str, Any]
    if options.is_debugging:
        # Our stdout is for the result, so all that a bot prints goes to stderr.
        streams = {"stdin": 0, "stdout": 2, "stderr": 2}
        if is_piped and sys.platform != "win32":
            streams["pass_fds"] = [os.dup(0)]
            stack.callback(os.close, *streams["pass_fds"])
    else:
        if not log:
            with file_errors(options.logs):
                options.logs.mkdir(parents=True, exist_ok=True)
                log = stack.enter_context(options.log_of(name).open("wb"))
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
    return streams | ({"stdin": subprocess.PIPE, "stdout": subprocess.PIPE} if is_piped else {})


def _environment(
    options: ProcessOptions, address: SeatAddress | None, stack: ExitStack
) -> dict[str, str]:
    environment = (inherited_variables() if options.sandbox else dict(os.environ)) | {
        _MARK: secrets.token_hex(8),
        "PYTHONIOENCODING": "utf-8",  # Logs are read as UTF-8, whatever the locale.
        "PYTHONUNBUFFERED": "1",  # Or the last lines of a bot that is killed would be lost.
    }
    if options.is_debugging:
        environment["FOGLINE_DEBUG"] = "1"
    if address:
        environment |= _address_variables(address)
    elif options.sandbox:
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
        return in_session or process.environ().get(_MARK) == mark
    except (psutil.Error, OSError):
        return False


_STARTED_AT = psutil.Process().create_time()
