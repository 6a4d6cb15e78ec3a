"""A tournament on two Dask workers, beside the same one in two local processes."""

import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from bench.sections import Row
from fogline.scripts.swarm.server_under_test import FOGLINE

_MATCHES = 40
_BOT = "from fogline.scripts.bots import BUILT_IN\nact = BUILT_IN['farmer']('0').act"
_ON_LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def cluster() -> Iterator[Row]:
    """40 sandboxed duels of `contest`, between two files that play `farmer`"""
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        folder = Path(scratch)
        (folder / "bot.py").write_text(_BOT)

        def start_dask(*arguments: str) -> psutil.Popen:
            command = [sys.executable, "-P", "-m", "dask", *arguments, *_ON_LOOPBACK]
            process = psutil.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.terminate)
            return process

        local_seconds, _ = _play(folder, "near", "--jobs", "2")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = str(probe.getsockname()[1])
        scheduler, address = start_dask("scheduler", "--port", port), f"tcp://127.0.0.1:{port}"
        for _ in range(2):
            start_dask("worker", address, "--nthreads", "1", "--no-nanny")
        seconds, cpu = _play(folder, "far", "--cluster", address, also=scheduler)
    yield (
        *("Matches per hour, --jobs 2", "on two workers", "Ratio"),
        *("Client CPU ms per match", "Scheduler CPU ms per match", "Workers that they can feed"),
    )
    per_hour = (round(3600 * _MATCHES / each) for each in (local_seconds, seconds))
    cpu_ms = (1000 * each / _MATCHES for each in cpu)
    yield *per_hour, local_seconds / seconds, *cpu_ms, int(2 * seconds / max(cpu))


def _play(
    folder: Path, out: str, *flags: str, also: psutil.Process | None = None
) -> tuple[float, list[float]]:
    """From the first match on: the seconds, and the CPU seconds of the client and of `also`."""
    command = [*FOGLINE, "tournament", "a=bot.py", "b=bot.py", "--rules", "contest", "--out", out]
    command += ["--seed", "s", "--seeds", str(_MATCHES // 2), *flags]
    client = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    samples, processes = [], [client, *filter(None, [also])]
    while client.poll() is None:
        if (folder / out / "tournament.json").exists():
            with suppress(psutil.Error):
                samples.append([time.monotonic(), *(sum(p.cpu_times()[:2]) for p in processes)])
        time.sleep(0.05)
    if client.wait():
        raise RuntimeError("the tournament failed")
    seconds, *cpu = (last - first for first, last in zip(samples[0], samples[-1], strict=True))
    return seconds, cpu
