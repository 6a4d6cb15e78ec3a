"""Running a reader of untrusted input in a child process, under caps on memory and CPU time."""

import subprocess
import sys
from pathlib import Path

import pytest

MEGABYTES = 400
CPU_SECONDS = 20
"""CPU time, so a loaded machine does not use it up."""

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")

_CAPS = f"""
import resource
resource.setrlimit(resource.RLIMIT_AS, ({MEGABYTES << 20},) * 2)
resource.setrlimit(resource.RLIMIT_CPU, ({CPU_SECONDS},) * 2)
"""


def run_capped(program, *arguments):
    """The lines that the program prints. Fails if it raises, or passes a cap."""
    command = [sys.executable, "-c", _CAPS + program, *map(str, arguments)]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert done.returncode == 0, (done.returncode, done.stdout[-2000:], done.stderr[-2000:])
    return done.stdout.splitlines()
