"""Running the `fogline` command as a user would."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time

import httpx
import pytest

FOGLINE = [sys.executable, "-P", "-m", "fogline.scripts"]
PATIENCE_SECONDS = 60


def missing(why):
    """Skip a test that needs a program which is not installed. CI installs them all."""
    (pytest.fail if os.environ.get("FOGLINE_TESTS_SKIP_NOTHING") else pytest.skip)(why)


def needs(*programs):
    for program in programs:
        if not shutil.which(program):
            package = {"bwrap": "bubblewrap", "node": "nodejs", "pg_dump": "postgresql"}
            missing(f"no {program}: apt install {package.get(program, program)}")


def environment(**extra):
    return {k: v for k, v in os.environ.items() if not k.startswith("FOGLINE_")} | extra


def fogline(*arguments, cwd, **env):
    return subprocess.run(
        [*FOGLINE, *map(str, arguments)],
        cwd=cwd,
        env=environment(**env),
        capture_output=True,
        text=True,
        timeout=3 * PATIENCE_SECONDS,
    )


def fogline_json(*arguments, cwd, **env):
    done = fogline(*arguments, "--json", cwd=cwd, **env)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def error_of(done):
    """The one line that a failed command ends with."""
    assert done.returncode != 0
    assert "Traceback" not in done.stderr
    return done.stderr.splitlines()[-1]


def free_port():
    """A closed connection lingers on it for a minute, so that no other test is given it."""
    with (
        socket.create_server(("127.0.0.1", 0)) as probe,
        socket.create_connection(probe.getsockname()),
    ):
        probe.accept()[0].close()
        return probe.getsockname()[1]


class ServerProcess:
    """`fogline serve` in `folder`. It can be killed and started again on the same port."""

    def __init__(self, folder, *flags):
        self.folder, self.flags, self.port = folder, flags, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = folder / f"server-{self.port}.log"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop(signal.SIGKILL)

    def start(self):
        command = [*FOGLINE, "serve", "--port", str(self.port), *map(str, self.flags)]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, cwd=self.folder, env=environment(), stderr=log)
        give_up = time.monotonic() + PATIENCE_SECONDS
        while self.process.poll() is None and time.monotonic() < give_up:
            try:
                return httpx.get(f"{self.url}/healthz", trust_env=False, verify=False)
            except httpx.TransportError:
                time.sleep(0.05)
        raise AssertionError(self.log.read_text())

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(PATIENCE_SECONDS)

    @property
    def admin_token(self):
        return (self.folder / "fogline.admin-token").read_text().strip()
