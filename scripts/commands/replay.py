from pathlib import Path

import click

from fogline.scripts import options
from fogline.scripts.results import print_result
from fogline.scripts.runtime import Failure, print_json
from fogline.server import Replay, ReplayError


@click.group(epilog="Example: fogline replay verify game.fogline")
def command() -> None:
    """Work with replay files."""


@command.command(epilog="Example: fogline replay verify game.fogline")
@click.argument("file", type=Path)
@options.as_json
def verify(file: Path, as_json: bool) -> None:
    """Play a replay again, and check it against its checksums."""
    try:
        replay = Replay(file)
        ticks = sum(1 for _ in replay) - 1
    except ReplayError as error:
        raise Failure(str(error)) from None
    result = replay.result
    if as_json:
        checksum = result and result.checksum
        return print_json(
            {"verified": True, "ticks": ticks, "checksum": checksum, "result": result}
        )
    if result:
        print_result(result, as_json=False)
    unfinished = "" if result else " The match had not finished."
    return click.echo(f"Verified {ticks} ticks of {replay.rules}.{unfinished}")
