"""A real Dask scheduler and workers on loopback, each in a folder of its own."""

import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
from distributed import Client

from tests.commands import PATIENCE_SECONDS, environment, free_port

DASK = [sys.executable, "-P", "-m", "dask"]
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes, port = folder, {}, free_port()
        self.address = f"tcp://127.0.0.1:{port}"
        self._start("scheduler", "scheduler", "--port", str(port))

    def add_workers(self, *names, **env):
        for name in names:
            flags = "--name", name, "--nthreads", "1", "--no-nanny", "--local-directory", "."
            self._start(name, "worker", self.address, *flags, **env)
        with Client(self.address, timeout=PATIENCE_SECONDS, set_as_default=False) as client:
            running = [process for process in self.processes.values() if process.poll() is None]
            client.wait_for_workers(len(running) - 1, timeout=PATIENCE_SECONDS)

    def kill_in_mid_match(self, name, is_in_match):
        """Once a bot under this worker runs, and `is_in_match()`."""
        worker, give_up = (
            psutil.Process(self.processes[name].pid),
            time.monotonic() + PATIENCE_SECONDS,
        )
        while not (is_in_match() and len(worker.children(recursive=True)) > 3):
            assert time.monotonic() < give_up
            time.sleep(0.02)
        self.processes[name].kill()
        self.processes[name].wait()

    def _start(self, name, *arguments, **env):
        (folder := self.folder / name).mkdir(parents=True)
        with (folder / "log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                [*DASK, *arguments, *ON_LOOPBACK], cwd=folder, stderr=log, env=environment(**env)
            )


@contextmanager
def dask_cluster(folder):
    cluster = Cluster(folder)
    try:
        yield cluster
    finally:
        for process in cluster.processes.values():
            process.kill()
            process.wait()
