"""The server under test: starting one, and reading its metrics."""

import asyncio
import json
import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

import click
from prometheus_client.parser import text_string_to_metric_families

from fogline.scripts.common.admin_client import Admin
from fogline.scripts.common.runtime import Failure
from fogline.server.tokens import new_token

FOGLINE = sys.executable, "-m", "fogline.scripts"


@asynccontextmanager
async def own_server(
    fogline: Sequence[str] = FOGLINE, db: str = "fogline.db"
) -> AsyncIterator[Admin]:
    """`fogline serve` in a process of its own, with storage on, in a temporary folder."""
    token = new_token()
    with tempfile.TemporaryDirectory(prefix="fogline-") as folder:
        flags = "--host", "127.0.0.1", "--port", "0", "--advertise", ""
        process = await asyncio.create_subprocess_exec(
            *(*fogline, "serve", *flags),
            cwd=folder,
            env=os.environ | {"FOGLINE_ADMIN_TOKEN": token, "FOGLINE_DB": db},
            stderr=asyncio.subprocess.PIPE,
        )
        assert process.stderr
        address: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        reading = asyncio.create_task(_read_log(process.stderr, address))
        try:
            async with Admin(await address, token) as admin:
                yield admin
        finally:
            with suppress(ProcessLookupError):
                process.terminate()
            await process.wait()
            await reading


async def _read_log(log: asyncio.StreamReader, address: asyncio.Future[str]) -> None:
    """Find the address, and pass on whatever is not routine."""
    async for line in log:
        entry = json.loads(line) if line.startswith(b'{"') else {}
        if entry.get("event") == "listening":
            address.set_result(entry["url"])
        elif entry.get("level") != "info":
            click.echo(line, err=True, nl=False)
    if not address.done():
        address.set_exception(Failure("the server did not start"))


async def read_metrics(admin: Admin) -> dict[str, float]:
    """Samples by name, with the values of their labels appended: `fogline_plans_total STORED`."""
    text = (await admin.request("GET", "/metrics")).text
    samples = (s for processes in text_string_to_metric_families(text) for s in processes.samples)
    return defaultdict(float, {" ".join([s.name, *s.labels.values()]): s.value for s in samples})
