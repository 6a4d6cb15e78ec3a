from collections.abc import Iterable, Iterator
from pathlib import Path

import click
from msgspec.structs import replace
from rich.console import Console
from rich.text import Text

from fogline.engine import Cell, Piece, View
from fogline.engine.custom_rules import RulesSpec, scenario_under
from fogline.engine.scenario_runner import TickResult, run_scenario, scenario_game, views_of
from fogline.engine.scenarios.schema import Scenario
from fogline.scripts.common import options
from fogline.scripts.common.files import file_errors, read_scenario_file
from fogline.scripts.common.runtime import print_json
from fogline.scripts.terminal.board import Mark, board, ground_mark, legend, place_of
from fogline.scripts.terminal.tables import Palette, describe, plain

_BORDER = 2
_WIDEST = 20


@click.command(epilog="Example: fogline resolve duel.json")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=Path)
@options.rules
@options.as_json
def command(files: tuple[Path, ...], rules: RulesSpec | None, as_json: bool) -> None:
    """Play the plans in scenario files, and show each tick."""
    for path in files:
        with file_errors(path):
            scenario = scenario_under(read_scenario_file(path), rules)
            results = run_scenario(scenario)
        if as_json:
            print_json({"ticks": [result.as_data() for result in results]})
        else:
            _ScenarioPrinter(path, scenario).print_ticks(results)


class _ScenarioPrinter:
    def __init__(self, path: Path, scenario: Scenario) -> None:
        self._console, self._palette = Console(highlight=False, markup=False), Palette()
        self._labels: dict[str, str] = {}
        game = scenario_game(scenario)
        self._rules = game.rules
        self._heading(f"{path}, before tick {game.tick}")
        self._draw(list(views_of(game).values()))

    def print_ticks(self, results: Iterable[TickResult]) -> None:
        for result in results:
            self._heading(f"After tick {result.tick}")
            self._draw(list(result.views.values()))
            for name, view in result.views.items():
                lines = [describe(event, self._labels) for event in view.events]
                if rejection := result.rejected.get(name):
                    lines.insert(0, f"plan rejected: {rejection}")
                stock = f"{view.resources} resources" if view.core else "waiting to respawn"
                self._console.print(Text.assemble((name, self._palette[name]), f", {stock}"))
                for line in lines:
                    self._console.print(plain(f"  {line}"), soft_wrap=True)
        self._console.print("", legend(self._rules), sep="\n")

    def _heading(self, text: str) -> None:
        self._console.print("", plain(text, "bold"), sep="\n", soft_wrap=True)

    def _draw(self, views: list[View]) -> None:
        """All that any player sees, as one board for each group of objects."""
        pieces = [replace(p, owner=v.player) for v in views for p in v.objects if p.controlled]
        self._labels |= {piece.id: f"{piece.type.lower()} {piece.id[-4:]}" for piece in pieces}
        resources = {cell for view in views for cell in view.resource_cells}

        def ground(cell: Cell) -> Mark:
            seen = next(filter(None, (view.ground(cell) for view in views)), None)
            return ground_mark(seen, cell in resources)

        rules, grid = self._rules, self._rules.grid
        for group in _groups(pieces):
            columns, lines = zip(*(place_of(grid, cell) for cell in group), strict=True)
            left, top = min(columns) - _BORDER, min(lines) - _BORDER
            corners = (left, top), (max(columns) + _BORDER, max(lines) + _BORDER)
            self._console.print(f"The leftmost object is at {list(min(group))}.", style="dim")
            beacon = views[0].beacon.position
            self._console.print(board(rules, corners, ground, pieces, beacon, self._palette))


def _groups(pieces: list[Piece]) -> Iterator[set[Cell]]:
    """Occupied cells in groups that each fit a screen, however far apart the groups are."""
    left_over = sorted(piece.position for piece in pieces)
    while left_over:
        x, y = left_over[0]
        group = {c for c in left_over if c[0] - x <= _WIDEST and abs(c[1] - y) <= _WIDEST // 2}
        left_over = [cell for cell in left_over if cell not in group]
        yield group
