"""Building a snapshot, as its bot will be run: in a copy of its folder, or in the sandbox."""

import asyncio
import shlex
import tempfile
from dataclasses import replace
from pathlib import Path

import msgspec

from fogline.scripts.players.answers import BotError
from fogline.scripts.players.processes import BotProcess, ProcessOptions, started_process
from fogline.scripts.players.snapshots.archives import read_tar
from fogline.scripts.players.snapshots.files import MOST_MB, check_size, checked
from fogline.scripts.players.snapshots.snapshot import Snapshot, unpacked_bot
from fogline.scripts.players.specs import STDIO_PREFIX, BotSpec

BUILD_SECONDS = 120
# A snapshot keeps no file's time, so without -B make could take a stale program for a new one.
_SCRIPT = 'MAKEFLAGS=-B sh -c "$0" >&2 </dev/null && tar -cf - .'


async def built(name: str, snapshot: Snapshot, options: ProcessOptions) -> Snapshot:
    """With the files that its build leaves. `name` is that of the log. Raises `BotError`."""
    if not snapshot.build:
        return snapshot
    command = STDIO_PREFIX + shlex.join(["sh", "-c", _SCRIPT, snapshot.build])
    with tempfile.TemporaryDirectory(prefix="fogline-build-") as scratch:
        snapshot.unpack(Path(scratch))
        spec = replace(unpacked_bot(BotSpec(name, ""), Path(scratch)), bot=command)
        options = replace(options, is_debugging=False, keeps_output=False)
        try:
            async with started_process(name, spec, options) as process:
                archive = await asyncio.wait_for(_output_of(process), BUILD_SECONDS)
        except TimeoutError:
            raise BotError(f"failed to build: it took more than {BUILD_SECONDS} s") from None
    linked = {Path(path).name for path in snapshot.start.linked}
    files = {path: each for path, each in read_tar(archive).items() if path not in linked}
    return msgspec.structs.replace(snapshot, files=checked(files), build=None).with_own_program()


async def _output_of(process: BotProcess) -> bytes:
    output = bytearray()
    while chunk := await process.output.read(MOST_MB << 10):
        output += chunk
        check_size([len(output)])
    await process.wait()
    if process.status:
        cause = process.limit_passed or f"ended with status {process.status}"
        raise BotError(f"failed to build: its command {cause}")
    return bytes(output)
