from collections.abc import Iterable
from pathlib import Path

import click
from rich.console import Console
from rich.text import Text

from fogline.engine import View
from fogline.engine.custom_rules import RulesSpec, scenario_under
from fogline.engine.scenario_runner import TickResult, run_scenario, scenario_game, views_of
from fogline.engine.scenarios.schema import Scenario
from fogline.scripts.common import options
from fogline.scripts.common.files import file_errors, read_scenario_file
from fogline.scripts.common.runtime import print_json
from fogline.scripts.terminal.board import legend
from fogline.scripts.terminal.position import boards
from fogline.scripts.terminal.tables import Palette, describe, plain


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
        own = (piece for view in views for piece in view.objects if piece.controlled)
        self._labels |= {piece.id: f"{piece.type.lower()} {piece.id[-4:]}" for piece in own}
        for part in boards(views, self._palette):
            self._console.print(part)
