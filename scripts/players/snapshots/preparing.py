"""Getting bots ready to play on this machine, outside a tournament or a comparison."""

import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

from fogline.scripts.players.answers import naming_the_bot
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.snapshots.building import built
from fogline.scripts.players.snapshots.snapshot import unpacked_bot
from fogline.scripts.players.snapshots.taking import Sources
from fogline.scripts.players.specs import BotSpec


@asynccontextmanager
async def prepared(
    specs: Sequence[BotSpec], options: ProcessOptions, *ours: Path | None
) -> AsyncIterator[list[BotSpec]]:
    """Hand-ins and sandboxed bots play from snapshots, which leave out `ours`.

    Any other bot plays from its own files. A build prints to our stderr.
    """
    if options.sandbox:
        options.sandbox.check()
    sources = Sources(specs, [options.logs, *ours], is_sandboxed=bool(options.sandbox))
    with tempfile.TemporaryDirectory(prefix="fogline-bots-") as scratch:

        async def ready(spec: BotSpec, folder: Path) -> BotSpec:
            if spec.is_built_in or not (spec.is_hand_in or options.sandbox):
                return spec
            with naming_the_bot(spec.shown):
                snapshot = sources.snapshot_of(spec)
                (await built(spec.name, snapshot, replace(options, logs=None))).unpack(folder)
            return unpacked_bot(spec, folder)

        yield [await ready(spec, Path(scratch, str(number))) for number, spec in enumerate(specs)]
