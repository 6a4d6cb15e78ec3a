"""`make bench`: every figure of the performance page."""

import platform
from collections.abc import Callable, Iterator

import click

from bench import sections
from bench.abuse import abuse
from bench.cluster import cluster
from bench.course import six_weeks, waiting
from bench.game import game
from bench.ladder import ladder
from bench.ladder_reads import ladder_reads
from bench.postgres import postgres
from bench.printing import print_section
from bench.skill import skill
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
    "six-weeks": six_weeks,
    "waiting": waiting,
    "cluster": cluster,
    "skill": skill,
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(SECTIONS)))
def main(names: tuple[str, ...]) -> None:
    """Run the named benchmarks, or all. Trust ratios within one run, not times across runs."""
    start_logging()
    click.echo(f"Python {platform.python_version()} on {platform.machine()}")
    for name in names or SECTIONS:
        print_section(str(SECTIONS[name].__doc__), SECTIONS[name]())


if __name__ == "__main__":
    main()
