"""A PostgreSQL server of the tests' own, which they may stop and start."""

import os
import shutil
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg

from tests.commands import free_port


def find_programs():
    """The folder with `pg_ctl`, which Debian keeps off the PATH."""
    found = shutil.which("pg_ctl") or max(
        Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None
    )
    return found and Path(found).parent


class PostgresServer:
    def __init__(self, programs):
        self._programs, self._port, self._numbers = programs, free_port(), count()
        self._folder = Path(tempfile.mkdtemp(prefix="fogline-postgres-"))
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)

    def __enter__(self):
        self._run("initdb", "--no-sync", "--auth=trust", "--username=fogline")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop(check=False)
        shutil.rmtree(self._folder)

    def start(self):
        flags = f"-p {self._port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        # Only a crash of the machine loses what is not synced.
        self._run("pg_ctl", "start", "--log=log", "-o", f"{flags} -c fsync=off")

    def stop(self, check=True):
        """As a crash would: the next start has to recover."""
        self._run("pg_ctl", "stop", "--mode=immediate", check=check)

    def new_database(self, options=""):
        server, name = f"postgresql://fogline@127.0.0.1:{self._port}", f"test_{next(self._numbers)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return f"{server}/{name}"

    def _run(self, program, *arguments, check=True):
        command = [self._programs / program, "--pgdata=data", *arguments]
        subprocess.run(
            command, cwd=self._folder, user=self._user, check=check, stdout=subprocess.DEVNULL
        )
