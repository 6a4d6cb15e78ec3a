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

    def draw(scene: Scene, news: list[Text]) -> Group:
        top = scene.standings[:_STANDINGS]
        parts: list[RenderableType] = [_status_line(match, scene), standings_table(top, palette)]
        if draw_map:
            parts.insert(1, draw_map(scene, console.height - len(top) - _HEADLINES - 4))
        return Group(*parts, *news)

    picture: Callable[[], RenderableType] = partial(Text, "Waiting for the match to begin.")
    next_report_tick = 0
    with Live(console=console, transient=True, get_renderable=lambda: picture()):
        async for scene in match:
            news = [headline(item.player, item.event, palette) for item in scene.news]
            headlines += news
            picture = partial(draw, scene, list(headlines))
            if not console.is_terminal:
                if scene.tick >= next_report_tick:
                    console.print(draw(scene, []), "")
                    next_report_tick = scene.tick + _TICKS_BETWEEN_PLAIN_REPORTS
                for line in news:
                    console.print(line)
    assert match.result
    return match.result


def _status_line(match: Spectator, scene: Scene) -> Text:
    notes = [f"Tick {scene.tick}", f"Beacon at {list(scene.beacon.position)}"]
    notes += [] if scene.rules.in_zone(scene.beacon.position) else ["outside the zone"]
    notes += [f"{match.delay_ticks} ticks late"] if match.delay_ticks else []
    notes += ["paused"] if match.status == "paused" else []
    return plain(", ".join(notes), "bold")
