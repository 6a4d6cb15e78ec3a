"""Running the SDK in its own interpreter."""

import asyncio
import contextlib
import json
from pathlib import Path
from subprocess import PIPE

from tests.commands import PATIENCE_SECONDS, environment

PROGRAMS = Path(__file__).parent / "programs"
LOCKSTEP = {"pacing": "lockstep", "tick_seconds": 600, "absent_seconds": 600}


@contextlib.asynccontextmanager
async def sdk_playing(python, url, seats):
    """Yields a coroutine function that waits for the end, and returns each seat's states."""
    assert url.startswith("http://127.0.0.1:")
    command = python, PROGRAMS / "seats.py", url, json.dumps(seats)
    direct = environment(NO_PROXY="127.0.0.1", no_proxy="127.0.0.1")
    process = await asyncio.create_subprocess_exec(*command, env=direct, stdout=PIPE)

    async def states():
        output, _ = await asyncio.wait_for(process.communicate(), PATIENCE_SECONDS)
        assert process.returncode == 0
        return json.loads(output)

    try:
        yield states
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
