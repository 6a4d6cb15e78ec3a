"""`make bench RELEASE=COMMIT`: this checkout's costs against a release's, measured in turns.

A machine's speed can drift by more than most gains, so only ratios within a round are compared.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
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
_ORDINARY_ORDERS = f"""
import sys
sys.path.append({str(Path(__file__).parents[1])!r})
from bench.orders import measure_orders
print(sum(measure_orders(100, "nearby", is_explored=e, ticks=5) for e in (False, True)) / 2)
"""


def _server_cpu_us(python: Python, load: Load) -> float:
    report = run(run_load_test(load, (*python, *_FOGLINE))).report
    if report.desyncs or report.clients_lost or not report.server_cpu_us_per_player_tick:
        raise click.ClickException(f"the load test failed: {report}")
    return report.server_cpu_us_per_player_tick


def _bytes_per_plan(python: Python) -> float:
    """All that the server received, so hellos count too."""
    metrics = run(
        run_load_test(Load(20, ticks=100, tick_seconds=0.05), (*python, *_FOGLINE))
    ).metrics
    return metrics["fogline_received_bytes_total"] / metrics["fogline_plans_total STORED"]


def _run_cpu_us(python: Python, *bots: str, ticks: int) -> float:
    """Of the whole command, with its start and its bots' processes."""
    before = os.times()
    _output(python, *_FOGLINE, "run", *bots, "--seed", "7", "--ticks", str(ticks))
    after = os.times()
    user = after.children_user - before.children_user
    return 1e6 * (user + after.children_system - before.children_system) / ticks


def _built_in_cpu_us(python: Python) -> float:
    return _run_cpu_us(python, "farmer", "raider", ticks=_RUN_TICKS)


def _duel_cpu_us(python: Python) -> float:
    with tempfile.TemporaryDirectory() as folder:
        bot = Path(folder, "waits.py")
        bot.write_text("def act(view): pass")
        return _run_cpu_us(python, str(bot), str(bot), ticks=_DUEL_TICKS)


def _orders_cpu_us(python: Python) -> float:
    return float(_output(python, "-c", _ORDINARY_ORDERS))


def _output(python: Python, *arguments: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        return subprocess.check_output([*python, *arguments], cwd=folder, text=True)


def _comparisons(release: Python, scale: float) -> dict[str, tuple[str, Measure, Measure]]:
    """By name: what is measured, how to measure the baseline, and how this checkout."""

    def of_both(what: str, measure: Callable[[Python], float]) -> tuple[str, Measure, Measure]:
        return what, partial(measure, release), partial(measure, _CHECKOUT)

    matches = max(1, round(250 * scale))
    large = Load(20 * matches, ticks=15, tick_seconds=1)
    # Costs count from the last match's start, by when the first has played many of its ticks.
    small = Load(4 * matches, ticks=45, tick_seconds=1, matches=matches)
    plain = Load(4 * matches, ticks=15, tick_seconds=1)
    per_player = "Server CPU µs per player-tick"
    return {
        "large": of_both(
            f"{per_player}, {large.players:,} players", partial(_server_cpu_us, load=large)
        ),
        "small": of_both(
            f"{per_player}, {matches} matches of four", partial(_server_cpu_us, load=small)
        ),
        "bytes": of_both("Bytes that a client sends per plan", _bytes_per_plan),
        "run": of_both("`fogline run farmer raider`, CPU µs per tick", _built_in_cpu_us),
        "duel": of_both("`fogline run` of two file bots that wait, CPU µs per tick", _duel_cpu_us),
        "frontier": of_both("CPU µs per `frontier` Unit under ordinary orders", _orders_cpu_us),
        "delay": (
            f"{per_player}, {plain.players:,} players: an unwatched delay, against none",
            partial(_server_cpu_us, _CHECKOUT, plain),
            partial(_server_cpu_us, _CHECKOUT, replace(plain, spectator_delay=2)),
        ),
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
@click.argument("names", nargs=-1, type=click.Choice(list(_comparisons(_CHECKOUT, 1))))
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
    comparisons = _comparisons(release, scale)

    def rows() -> Iterator[Row]:
        yield "Cost", "Baseline", "This checkout", "Ratio", "Its range"
        for what, baseline, checkout in (comparisons[name] for name in names or comparisons):
            yield what, *in_turns(baseline, checkout, rounds)

    print_section(f"Against {venv.name}: medians of {rounds} rounds", rows())


if __name__ == "__main__":
    main()
