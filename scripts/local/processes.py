"""Running a bot as a separate process, and stopping it with all of its child processes."""

import asyncio
import os
import shutil
import socket
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from fogline.scripts.common.files import file_errors
from fogline.scripts.common.runtime import Failure
from fogline.scripts.local.bot_specs import BotSpec

_REDIRECT = Path(__file__).parent / "sdk_redirect"
_LOOPBACK = "127.0.0.1,localhost,::1"
_LINKED_NOT_COPIED = (".venv", "venv", "node_modules")
_TIME_TO_STOP_SECONDS = 1
_TAIL_BYTES, _TAIL_LINES = 4096, 8


@dataclass(frozen=True)
class ProcessEnv:
    """What the bot processes of one match share: the server, log folder and network policy."""

    server_url: str
    logs: Path
    allows_network: bool

    def log_of(self, name: str) -> Path:
        return self.logs / f"{name}.log"

    def last_lines(self, name: str) -> list[str]:
        with suppress(OSError), self.log_of(name).open("rb") as log:
            log.seek(max(0, log.seek(0, os.SEEK_END) - _TAIL_BYTES))
            return log.read().decode(errors="replace").strip().splitlines()[-_TAIL_LINES:]
        return []


async def run_process(spec: BotSpec, seat: dict[str, str], process_env: ProcessEnv) -> int:
    """Returns its exit status. However this ends, none of the bot's processes is left."""
    command = spec.command(process_env.server_url, seat["token"])
    with ExitStack() as stack:
        with file_errors(process_env.logs):
            process_env.logs.mkdir(parents=True, exist_ok=True)
            log = stack.enter_context(process_env.log_of(seat["name"]).open("wb"))
        environment = os.environ | _addresses(seat, process_env)
        if not process_env.allows_network:
            environment = _without_network(environment, stack.enter_context(_dead_port()))
        try:
            process = await asyncio.create_subprocess_exec(
                *command,
                cwd=spec.folder and stack.enter_context(_fresh_copy(spec.folder)),
                env=environment,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # Its own session keeps Ctrl-C from it, and lets us find its children.
                start_new_session=True,
            )
        except OSError as error:
            raise Failure(f"could not be started: {command[0]}: {error.strerror}") from None
        try:
            return await process.wait()
        finally:
            await _end_processes(process.pid, seat["token"])
            await process.wait()


def _addresses(seat: dict[str, str], process_env: ProcessEnv) -> dict[str, str]:
    no_proxy = ",".join(filter(None, [_LOOPBACK, os.environ.get("NO_PROXY")]))
    return {
        "FOGLINE_URL": seat["url"],
        "FOGLINE_TOKEN": seat["token"],
        "FOGLINE_GATEWAY_URL": process_env.server_url,
        "ARENA_HERO_BASE_URL": process_env.server_url,
        "ARENA_HERO_API_KEY": seat["token"],
        "NO_PROXY": no_proxy,
        "no_proxy": no_proxy,
        "PYTHONPATH": os.pathsep.join(filter(None, [str(_REDIRECT), os.environ.get("PYTHONPATH")])),
        "PYTHONUNBUFFERED": "1",  # Or the last lines of a bot that is killed would be lost.
    }


def _without_network(environment: dict[str, str], dead_port: int) -> dict[str, str]:
    """Point the proxy variables at a closed port, so that HTTP clients reach only loopback."""
    kept = {
        name: value for name, value in environment.items() if not name.lower().endswith("_proxy")
    }
    proxies = dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY"], f"http://127.0.0.1:{dead_port}")
    proxies["NO_PROXY"] = _LOOPBACK
    return kept | proxies | {name.lower(): value for name, value in proxies.items()}


@contextmanager
def _dead_port() -> Iterator[int]:
    """A port that refuses connections: bound, so that nobody else takes it, but not listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@contextmanager
def _fresh_copy(folder: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="fogline-bot-", ignore_cleanup_errors=True) as scratch:
        copy = Path(scratch, folder.resolve().name)
        left_out = shutil.ignore_patterns(".git", "fogline-*", *_LINKED_NOT_COPIED)
        try:
            shutil.copytree(folder, copy, ignore=left_out, ignore_dangling_symlinks=True)
        except OSError as error:
            raise Failure(f"could not be copied: {error}") from None
        for name in _LINKED_NOT_COPIED:
            if (folder / name).exists():
                (copy / name).symlink_to((folder / name).resolve())
        yield copy


async def _end_processes(leader: int, token: str) -> None:
    """SIGTERM, then SIGKILL. It keeps scanning, because a watchdog may restart the bot."""
    loop = asyncio.get_running_loop()
    kill_at = loop.time() + _TIME_TO_STOP_SECONDS
    asked: set[psutil.Process] = set()
    while processes := [p for p in psutil.process_iter() if _belongs_to_bot(p, leader, token)]:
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


def _belongs_to_bot(process: psutil.Process, leader: int, token: str) -> bool:
    """A child that left the bot's session is recognised by the token in its environment."""
    try:
        if process.status() == psutil.STATUS_ZOMBIE or process.create_time() < _STARTED_AT:
            return False
        in_session = os.getsid(process.pid) == leader if os.name == "posix" else False
        return in_session or process.environ().get("FOGLINE_TOKEN") == token
    except (psutil.Error, OSError):
        return False


_STARTED_AT = psutil.Process().create_time()
