"""The command line that starts a bot in a sandbox, and the check that this machine can run it."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from fogline.scripts.common.runtime import Failure
from fogline.scripts.players.sandbox import files
from fogline.scripts.players.sandbox.cores import least_used_core, seccomp_filter
from fogline.scripts.players.sandbox.limits import UsageMonitor

_FILES_MB = 512
_SHARED_MEMORY_MB = 64
_THREAD_LIMIT = 1024
_INHERITED_VARIABLES = ("PATH", "HOME", "LANG", "LC_ALL", "TZ", "PYTHONPATH", "PYTHONHASHSEED")
# Numerical libraries reserve memory for a thread on each core, which would count as the bot's.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_ISOLATION = (
    "--unshare-all",
    *("--unshare-user", "--disable-userns"),  # --unshare-all would go on without a user namespace.
    *("--cap-drop", "ALL"),  # Or a bot that root starts could mount and unmount.
    *("--hostname", "sandbox", "--new-session", "--die-with-parent"),
)
_SNAPSHOT, _FOLDER = "/snapshot", "/bot"
_START_SCRIPT = f'[ ! -d {_SNAPSHOT} ] || /bin/cp -RP {_SNAPSHOT}/. . && exec "$@"'


class NoSandbox(Failure):
    """This machine cannot give one."""


@dataclass(frozen=True)
class SandboxedCommand:
    """What to give to `Popen`, with `inherited_variables()`.

    The sandbox dies with the thread that starts it.
    """

    command: list[str]
    pass_fds: tuple[int, ...]
    monitor: UsageMonitor


@dataclass(frozen=True)
class Sandbox:
    memory_mb: int = 1024

    def check(self) -> None:
        """Start Python in a sandbox, and refuse with the cause if that fails."""
        if sys.platform != "linux":
            raise NoSandbox("the sandbox needs Linux, with bubblewrap")
        if not Path("/proc/thread-self/children").exists():
            raise NoSandbox("the sandbox needs a kernel with CONFIG_PROC_CHILDREN")
        python = [sys.executable, "-S", "-c", ""]
        with self.wrap(python) as probe:
            done = subprocess.run(
                probe.command,
                env=inherited_variables(),
                pass_fds=probe.pass_fds,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=False,
            )
        if done.returncode:
            cause = " ".join(os.fsdecode(done.stderr).split()) or f"status {done.returncode}"
            raise NoSandbox(
                "the sandbox needs bubblewrap 0.8 or newer and the right to make user namespaces, "
                f"and could not start: {cause}"
            )

    @contextmanager
    def wrap(
        self,
        command: Sequence[str],
        folder: Path | None = None,
        linked: Sequence[Path] = (),
        launcher: Sequence[str] = (),
        host: str = "",
    ) -> Iterator[SandboxedCommand]:
        """`command` in a sandbox, which is killed on leaving. It starts in a copy of `folder`.

        It may also read `linked`. `launcher` starts it, and the name `host` means loopback.
        """
        visible = files.installed_paths()
        visible = [*visible, *files.program_path(command[0], visible), *linked]
        bubblewrap = _bwrap()
        with (
            _file_of(seccomp_filter()) as seccomp_fd,
            _file_of(f"127.0.0.1 localhost sandbox {host}\n".encode()) as hosts_fd,
            least_used_core() as core,
            closing(UsageMonitor(self.memory_mb)) as monitor,
        ):
            wrapped = [
                *("/usr/bin/taskset", "--cpu-list", str(core), bubblewrap),
                *_ISOLATION,
                *_mounts(visible),
                *(("--ro-bind", str(folder), _SNAPSHOT) if folder else ()),
                *("--file", str(hosts_fd), "/etc/hosts", "--seccomp", str(seccomp_fd)),
                *("--info-fd", str(monitor.info_fd), "--chdir", _FOLDER),
                *("--", *self._resource_limits()),
                *("/bin/sh", "-c", _START_SCRIPT, "sandbox", *launcher, *command),
            ]
            yield SandboxedCommand(wrapped, (seccomp_fd, hosts_fd, monitor.info_fd), monitor)

    def _resource_limits(self) -> list[str]:
        """The kernel's limits on each process, which hold between two looks of the monitor."""
        # Twice the limit, since this one also counts memory that is reserved and never used.
        data_bytes = (2 * self.memory_mb) << 20
        limits = [f"--data={data_bytes}", f"--nproc={_THREAD_LIMIT}", "--core=0"]
        return ["/usr/bin/prlimit", *limits, "--nice=0", "--rtprio=0", "--"]


def inherited_variables() -> dict[str, str]:
    """Start bubblewrap itself with no more than these, since a bot can read its environment."""
    kept = {name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ}
    return kept | _ONE_THREAD


def _bwrap() -> str:
    if not (found := shutil.which("bwrap")):
        raise NoSandbox("the sandbox needs bubblewrap, but there is no bwrap on PATH")
    return found


@contextmanager
def _file_of(content: bytes) -> Iterator[int]:
    with os.fdopen(os.memfd_create("sandbox"), "wb") as file:
        os.pwrite(file.fileno(), content, 0)
        yield file.fileno()


def _mounts(visible: Sequence[Path]) -> list[str]:
    """All that a bot can write is in memory and has a size, so it cannot fill a disk."""
    arguments = ["--size", str(_FILES_MB << 20), "--tmpfs", "/"]
    for folder in (_FOLDER, "/tmp", str(Path.home())):
        arguments += ["--dir", folder]
    for path in visible:
        arguments += ["--ro-bind-try", str(path), str(path)]
    return [
        *arguments,
        *("--proc", "/proc", "--remount-ro", "/proc"),
        *("--dev", "/dev", "--size", str(_SHARED_MEMORY_MB << 20), "--tmpfs", "/dev/shm"),
        *("--remount-ro", "/dev"),
    ]
