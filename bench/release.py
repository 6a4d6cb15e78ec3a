"""`make bench RELEASE=COMMIT`: this checkout's costs against a release's, measured in turns.

A machine's speed can drift by more than most gains, so only ratios within a round are compared.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median

import click

from bench.printing import print_section
from bench.sections import Row, run_load_test
from fogline.scripts.common.runtime import run, start_logging
from fogline.scripts.swarm.load_test import Load

Python = Sequence[str]
"""The command that starts a Python with one version of Fogline installed."""
Measure = Callable[[], float]

_CHECKOUT: Python = (sys.executable,)
_FOGLINE = "-m", "fogline.scripts"
_RUN_TICKS, _DUEL_TICKS = 1000, 300


def _server_cpu_us(python: Python, load: Load) -> float:
    report = run(run_load_test(load, (*python, *_FOGLINE))).report
    if report.desyncs or report.clients_lost or not report.server_cpu_us_per_player_tick:
        raise click.ClickException(f"the load test failed: {report}")
    return report.server_cpu_us_per_player_tick


def _run_cpu_us(python: Python, bots: Sequence[str], ticks: int) -> float:
    """CPU microseconds per tick of the whole command, with its start and its bots' processes."""
    before = os.times()
    _output(python, *_FOGLINE, "run", *bots, "--seed", "7", "--ticks", str(ticks))
    after = os.times()
    user = after.children_user - before.children_user
    return 1e6 * (user + after.children_system - before.children_system) / ticks


def _duel_cpu_us(python: Python) -> float:
    with tempfile.TemporaryDirectory() as folder:
        bot = Path(folder, "waits.py")
        bot.write_text("def act(view): pass")
        return _run_cpu_us(python, [str(bot), str(bot)], _DUEL_TICKS)


def _output(python: Python, *arguments: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        return subprocess.check_output([*python, *arguments], cwd=folder, text=True)


def _comparisons(scale: float) -> dict[str, tuple[str, Callable[[Python], float]]]:
    """By name: what is measured, and how to measure it on one version."""
    matches = max(1, round(250 * scale))
    large = Load(20 * matches, ticks=15, tick_seconds=1)
    # Costs count from the last match's start, by when the first has played many of its ticks.
    small = Load(4 * matches, ticks=45, tick_seconds=1, matches=matches)
    built_in = partial(_run_cpu_us, bots=["farmer", "raider"], ticks=_RUN_TICKS)
    per_player = "Server CPU µs per player-tick"
    return {
        "large": (f"{per_player}, {large.players:,} players", partial(_server_cpu_us, load=large)),
        "small": (f"{per_player}, {matches} matches of four", partial(_server_cpu_us, load=small)),
        "run": ("`fogline run farmer raider`, CPU µs per tick", built_in),
        "duel": ("`fogline run` of two file bots that wait, CPU µs per tick", _duel_cpu_us),
    }


def in_turns(baseline: Measure, checkout: Measure, rounds: int) -> Row:
    """The median of each side and of their ratio, and the ratio's range. Sides take turns first."""
    pairs = [
        (baseline(), checkout()) if number % 2 == 0 else (checkout(), baseline())[::-1]
        for number in range(rounds)
    ]
    ratios = [now / before for before, now in pairs]
    sides = (median(side) for side in zip(*pairs, strict=True))
    return *sides, median(ratios), f"{min(ratios):.2f} to {max(ratios):.2f}"


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(_comparisons(scale=1))))
@click.option(
    "--venv",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    required=True,
    help="The virtual environment in which the release is installed.",
)
@click.option("--rounds", type=click.IntRange(1), default=3, show_default=True)
@click.option(
    "--scale",
    type=click.FloatRange(0, 1, min_open=True),
    default=1,
    help="The share of the players to connect, for a quick look.",
)
def main(names: tuple[str, ...], venv: Path, rounds: int, scale: float) -> None:
    """Measure the named rows, or all. This checkout's swarm is the client of both servers."""
    start_logging()
    release = str(venv / "bin" / "python"), "-I"  # -I keeps this checkout off its import path.
    if _output(release, "-VV") != _output(_CHECKOUT, "-VV"):
        raise click.ClickException(f"{venv} has another build of Python, so times would differ")
    comparisons = _comparisons(scale)

    def rows() -> Iterator[Row]:
        yield "Cost", "Baseline", "This checkout", "Ratio", "Its range"
        for what, measure in (comparisons[name] for name in names or comparisons):
            yield what, *in_turns(partial(measure, release), partial(measure, _CHECKOUT), rounds)

    print_section(f"Against {venv.name}: medians of {rounds} rounds", rows())


if __name__ == "__main__":
    main()
