import asyncio
import os

import click
from msgspec.structs import replace
from rich.console import Console, Group, RenderableType

from fogline.engine import Cell
from fogline.engine.geometry.chunks import SIDE, ChunkKey, chunk_of
from fogline.engine.geometry.grid import INT64_MAX, INT64_MIN
from fogline.protocol import ConnectionFailed, End, Scene, Spectator, watch
from fogline.scripts.common import options
from fogline.scripts.common.programs import join_command
from fogline.scripts.common.runtime import Failure, run
from fogline.scripts.terminal.board import board, column_width, ground_mark, legend, place_of
from fogline.scripts.terminal.live_view import follow
from fogline.scripts.terminal.results import print_result
from fogline.scripts.terminal.tables import Palette

_CHUNKS_AROUND = 2
_FEWEST_ROWS = 9
_LOOK_SECONDS = 0.5
_AXIS = click.IntRange(INT64_MIN, INT64_MAX)


@click.command(
    epilog="Example: FOGLINE_WATCH_TOKEN=T fogline watch http://127.0.0.1:8750/matches/ID/watch"
)
@click.argument("url")
@click.option(
    "--token",
    envvar="FOGLINE_WATCH_TOKEN",
    show_envvar=True,
    help="The watch or admin token, unless the link has one.",
)
@click.option("--player", help="See only what this player sees.")
@click.option("--at", type=(_AXIS, _AXIS), metavar="X Y", help="The centre.  [default: the Beacon]")
@options.as_json
def command(
    url: str, token: str | None, player: str | None, at: Cell | None, as_json: bool
) -> None:
    """Follow a match in the terminal: the map, standings and events."""
    if "://" not in url and (url.endswith(".fogline") or os.path.isfile(url)):  # noqa: PTH113
        viewing = join_command(["fogline", "replay", "view", url])
        raise Failure(f"watch follows a live match by its link; for a file, run {viewing}")
    camera = _Camera(Console(stderr=as_json, highlight=False), at)
    try:
        options.check_link(url, "watch")
        spectator = watch(url, token)
        result = run(_watch(spectator, camera, player))
    except ConnectionFailed as error:
        raise Failure(str(error)) from None
    print_result(result, spectator.rules_name, as_json, camera.palette)


class _Camera:
    """Recentres only when the Core or Beacon that it follows nears the edge, to avoid jitter."""

    def __init__(self, console: Console, fixed_at: Cell | None) -> None:
        self.console, self.palette = console, Palette()
        self.centre = fixed_at or (0, 0)
        self._is_fixed = fixed_at is not None

    def draw(self, scene: Scene, lines: int) -> RenderableType:
        grid, view = scene.rules.grid, scene.view
        half_width = min(self.console.width // column_width(grid) // 2 - 1, _CHUNKS_AROUND * SIDE)
        half_height = min(max(lines - 2, _FEWEST_ROWS) // 2, _CHUNKS_AROUND * SIDE)
        subject = view.core.position if view and view.core else scene.beacon.position
        (x, y), (to_x, to_y) = place_of(grid, self.centre), place_of(grid, subject)
        is_near_edge = abs(to_x - x) > half_width * 2 // 3 or abs(to_y - y) > half_height * 2 // 3
        if is_near_edge and not self._is_fixed:
            self.centre, x, y = subject, to_x, to_y
        picture = board(
            scene.rules,
            ((x - half_width, y - half_height), (x + half_width, y + half_height)),
            lambda cell: ground_mark(scene.ground(cell), cell in scene.resource_cells),
            [replace(p, owner=view.player) if view and p.controlled else p for p in scene.objects],
            scene.beacon.position,
            self.palette,
        )
        return Group(picture, legend(scene.rules))


async def _watch(spectator: Spectator, camera: _Camera, player: str | None) -> End:
    async with spectator:
        looking = (
            spectator.look(player=player) if player else _subscribe_around_camera(spectator, camera)
        )
        task = asyncio.create_task(looking)
        try:
            return await follow(spectator, camera.console, camera.palette, camera.draw)
        finally:
            task.cancel()


async def _subscribe_around_camera(spectator: Spectator, camera: _Camera) -> None:
    subscribed: ChunkKey | None = None
    while True:
        if (chunk := chunk_of(camera.centre)) != subscribed:
            subscribed, reach = chunk, _CHUNKS_AROUND * SIDE
            x0, y0 = (max(INT64_MIN, n * SIDE - reach) for n in chunk)
            x1, y1 = (min(INT64_MAX, (n + 1) * SIDE - 1 + reach) for n in chunk)
            await spectator.look(region=(x0, y0, x1, y1))
        await asyncio.sleep(_LOOK_SECONDS)
