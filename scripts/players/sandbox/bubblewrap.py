"""The command line that starts a bot in a sandbox, and the check that this machine can run it."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from fogline.scripts.common.runtime import Failure
from fogline.scripts.players.sandbox import files
from fogline.scripts.players.sandbox.layout import Layout, laid_out
from fogline.scripts.players.sandbox.limits import UsageMonitor
from fogline.scripts.players.specs import BotSpec

_FILES_MB = 2 * files.FOLDER_LIMIT_MB  # At the start there is both the archive and its copy.
_SHARED_MEMORY_MB = 64
_THREAD_LIMIT = 1024
_INHERITED_VARIABLES = ("PATH", "HOME", "LANG", "LC_ALL", "TZ", "PYTHONPATH", "PYTHONHASHSEED")
# Numerical libraries reserve memory for a thread on each core, which would count as the bot's.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_ARCHIVE = "/folder.tar"
# It runs inside the sandbox, with the bot's folder, the working folder and the command.
_START_SCRIPT = f"""
set -e
[ ! -s {_ARCHIVE} ] || /bin/tar -xf {_ARCHIVE} --no-same-owner -C "$1"
/bin/rm {_ARCHIVE}
cd "$2"
shift 2
exec "$@"
"""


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
    private_paths: tuple[Path, ...] = ()
    """Left out of a bot's copy if they lie in its folder: logs, results, and rivals."""

    def hiding(self, specs: Sequence[BotSpec], *paths: Path | None) -> Self:
        """The same, keeping from each bot its rivals and `paths`, or refusing if it cannot."""
        ours = [path.resolve() for path in paths if path]
        layouts = [laid_out(spec)[1] for spec in specs if not spec.is_built_in]
        folders = [layout.folder for layout in layouts if layout.folder]
        for folder in folders:
            if folder in ours or Path.home().resolve().is_relative_to(folder):
                raise Failure(f"{folder} holds your own files: give the bot a folder of its own")
        installed = [path.resolve() for path in files.installed_paths(has_network=True)]
        for path in ours + folders:
            if files.is_within(path, installed):
                raise Failure(f"--sandbox cannot hide {path}: it lies among installed programs")
        main_files = [layout.main_file for layout in layouts if layout.main_file]
        return replace(self, private_paths=(*ours, *folders, *main_files))

    def check(self) -> None:
        """Start Python in a sandbox, and refuse with the cause if that fails."""
        if sys.platform != "linux":
            raise Failure("--sandbox needs Linux, with bubblewrap")
        if not Path("/proc/thread-self/children").exists():
            raise Failure("--sandbox needs a kernel with CONFIG_PROC_CHILDREN, to measure memory")
        python = [sys.executable, "-S", "-c", ""]
        with self.wrap(python, Layout()) as probe:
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
            raise Failure(
                "--sandbox needs bubblewrap 0.8 or newer and the right to make user namespaces, "
                f"and could not start: {cause}"
            )

    @contextmanager
    def wrap(
        self,
        command: Sequence[str],
        layout: Layout,
        *,
        has_network: bool = False,
    ) -> Iterator[SandboxedCommand]:
        """`command` in a sandbox, which is killed on leaving."""
        visible = files.installed_paths(has_network)
        visible += files.program_path(layout.program, visible)
        with (
            tempfile.TemporaryFile() as archive,
            closing(UsageMonitor(self.memory_mb)) as monitor,
        ):
            if folder := layout.folder:
                visible += files.dependency_paths(folder)
                own = {layout.main_file, *layout.main_file.parents} if layout.main_file else set()
                files.pack_folder(folder, {*self.private_paths, *visible} - own, archive)
            places = [str(folder or "/"), str(layout.cwd)]
            wrapped = [
                _bwrap(),
                *_isolation(has_network),
                *_mounts(visible, [*places, "/tmp", str(Path.home())]),
                *("--file", str(archive.fileno()), _ARCHIVE),
                *("--info-fd", str(monitor.info_fd)),
                *("--", *self._resource_limits()),
                *("/bin/sh", "-c", _START_SCRIPT, "sandbox", *places, *command),
            ]
            fds = archive.fileno(), monitor.info_fd
            yield SandboxedCommand(wrapped, fds, monitor)

    def _resource_limits(self) -> list[str]:
        """The kernel's limits on each process, which hold between two looks of the monitor."""
        # Twice the limit, since this one also counts memory that is reserved and never used.
        data_bytes = (2 * self.memory_mb) << 20
        limits = [f"--data={data_bytes}", f"--nproc={_THREAD_LIMIT}", "--core=0"]
        return ["/usr/bin/prlimit", *limits, "--"]


def inherited_variables() -> dict[str, str]:
    """Start bubblewrap itself with no more than these, since a bot can read its environment."""
    kept = {name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ}
    return kept | _ONE_THREAD


def _bwrap() -> str:
    if not (found := shutil.which("bwrap")):
        raise Failure("--sandbox needs bubblewrap, but there is no bwrap on PATH")
    return found


def _isolation(has_network: bool) -> list[str]:
    return [
        "--unshare-all",
        *(["--share-net"] if has_network else []),
        # --unshare-all would go on without a user namespace.
        *("--unshare-user", "--disable-userns"),
        *("--cap-drop", "ALL"),  # Or a bot that root starts could mount and unmount.
        *("--hostname", "sandbox", "--new-session", "--die-with-parent"),
    ]


def _mounts(visible: Sequence[Path], folders: Sequence[str]) -> list[str]:
    """All that a bot can write is in memory and has a size, so it cannot fill a disk."""
    arguments = ["--size", str(_FILES_MB << 20), "--tmpfs", "/"]
    for folder in folders:
        arguments += ["--dir", folder]
    for path in visible:
        arguments += ["--ro-bind", str(path), str(path)]
    return [
        *arguments,
        *("--proc", "/proc", "--remount-ro", "/proc"),
        *("--dev", "/dev", "--size", str(_SHARED_MEMORY_MB << 20), "--tmpfs", "/dev/shm"),
        *("--remount-ro", "/dev"),
    ]
