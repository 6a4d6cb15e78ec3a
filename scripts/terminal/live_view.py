"""Following a match in a terminal."""

from collections import deque
from collections.abc import Callable
from functools import partial

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.text import Text

from fogline.protocol import End, Scene, Spectator
from fogline.scripts.terminal.tables import Palette, headline, plain, standings_table

_HEADLINES, _STANDINGS = 4, 8
_TICKS_BETWEEN_PLAIN_REPORTS = 50

DrawMap = Callable[[Scene, int], RenderableType]
"""Draws a scene in at most so many lines."""


async def follow(
    match: Spectator, console: Console, palette: Palette, draw_map: DrawMap | None = None
) -> End:
    """Show a match until it ends: redrawn in place on a terminal, line by line otherwise."""
    headlines: deque[Text] = deque(maxlen=_HEADLINES)
    waiting = Text("Waiting for the match to begin.")
    picture: Callable[[], RenderableType] = lambda: waiting  # noqa: E731
    reported_tick = None
    with Live(console=console, transient=True, get_renderable=lambda: picture()):
        async for scene in match:
            news = [headline(item.player, item.event, palette) for item in scene.news]
            headlines += news
            picture = partial(_picture, match, scene, list(headlines), console, palette, draw_map)
            if not console.is_terminal:
                if (
                    reported_tick is None
                    or scene.tick - reported_tick >= _TICKS_BETWEEN_PLAIN_REPORTS
                ):
                    console.print(_picture(match, scene, [], console, palette, draw_map), "")
                    reported_tick = scene.tick
                for line in news:
                    console.print(line)
    assert match.result
    return match.result


def _picture(
    match: Spectator,
    scene: Scene,
    headlines: list[Text],
    console: Console,
    palette: Palette,
    draw_map: DrawMap | None,
) -> Group:
    notes = [f"Tick {scene.tick}", f"Beacon at {list(scene.beacon.position)}"]
    notes += [] if scene.rules.in_zone(scene.beacon.position) else ["outside the zone"]
    notes += [f"{match.delay_ticks} ticks late"] if match.delay_ticks else []
    notes += ["paused"] if match.status == "paused" else []
    top = scene.standings[:_STANDINGS]
    parts: list[RenderableType] = [
        plain(", ".join(notes), "bold"),
        standings_table(top, palette),
        *headlines,
    ]
    if draw_map:
        parts.insert(1, draw_map(scene, console.height - len(top) - _HEADLINES - 4))
    return Group(*parts)
