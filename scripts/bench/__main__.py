"""`make bench`: every figure of the performance page."""

import platform
from collections.abc import Callable, Iterator

import click
from rich import box
from rich.console import Console
from rich.table import Table

from fogline.scripts.bench import sections
from fogline.scripts.bench.abuse import abuse
from fogline.scripts.bench.game import game
from fogline.scripts.bench.ladder import ladder
from fogline.scripts.bench.ladder_reads import ladder_reads
from fogline.scripts.bench.postgres import postgres
from fogline.scripts.bench.skill import skill
from fogline.scripts.common.runtime import start_logging

SECTIONS: dict[str, Callable[[], Iterator[sections.Row]]] = {
    "engine": sections.engine,
    "game": game,
    "orders": sections.orders,
    "baselines": sections.baselines,
    "capacity": sections.capacity,
    "spectators": sections.spectators,
    "abuse": abuse,
    "disk": sections.disk,
    "ladder-reads": ladder_reads,
    "postgres": postgres,
    "ladder": ladder,
    "skill": skill,
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(SECTIONS)))
def main(names: tuple[str, ...]) -> None:
    """Run the named benchmarks, or all. Trust ratios within one run, not times across runs."""
    start_logging()
    console = Console(highlight=False, markup=False, width=160)
    console.print(f"Python {platform.python_version()} on {platform.machine()}")
    for name in names or SECTIONS:
        console.print(f"\n{SECTIONS[name].__doc__}", style="bold")
        headings, *rows = SECTIONS[name]()
        table = Table(*map(str, headings), box=box.MARKDOWN)
        for row in rows:
            table.add_row(
                *(f"{cell:,.2f}" if isinstance(cell, float) else str(cell) for cell in row)
            )
        console.print(table)


if __name__ == "__main__":
    main()
