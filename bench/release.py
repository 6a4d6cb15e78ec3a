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
_ENV_STEP = str(Path(__file__).with_name("env_step.py"))
_DUELS = 60


def _server_cpu_us(python: Python, load: Load) -> float:
    report = run(run_load_test(load, (*python, *_FOGLINE))).report
    if report.desyncs or report.clients_lost or not report.server_cpu_us_per_player_tick:
        raise click.ClickException(f"the load test failed: {report}")
    return report.server_cpu_us_per_player_tick


def _cost(python: Python, *arguments: str) -> tuple[float, float]:
    """The CPU ms and the wall ms of a whole command, with its start and its bots' processes."""
    before = os.times()
    _output(python, *_FOGLINE, *arguments)
    spent = [1000 * (now - then) for now, then in zip(os.times(), before, strict=True)]
    return spent[2] + spent[3], spent[4]


def _tournament_ms(python: Python, is_sandboxed: bool) -> float:
    """Per match: the time in the sandbox, whose CPU no parent is told, and otherwise the CPU."""
    has_sandbox_by_default = "--no-sandbox" in _output(python, *_FOGLINE, "tournament", "--help")
    flags = ["--sandbox"] if is_sandboxed else ["--no-sandbox"] * has_sandbox_by_default
    with tempfile.TemporaryDirectory() as folder:
        bots = [Path(folder, name) for name in ("one.py", "two.py")]
        for bot in bots:
            bot.write_text("def act(view): pass")
        flags += ["--seed", "s", "--seeds", str(_DUELS // 2)]
        return _cost(python, "tournament", *map(str, bots), *flags)[is_sandboxed] / _DUELS


def _output(python: Python, *arguments: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        return subprocess.check_output([*python, *arguments], cwd=folder, text=True)


def _comparisons(scale: float) -> dict[str, tuple[str, Callable[[Python], float]]]:
    """By name: what is measured, and how to measure it on one version."""
    matches = max(1, round(250 * scale))
    large = Load(20 * matches, ticks=15, tick_seconds=1)
    # Costs count from the last match's start, by when the first has played many of its ticks.
    small = Load(4 * matches, ticks=45, tick_seconds=1, matches=matches)
    per_player = "Server CPU µs per player-tick"
    return {
        "large": (f"{per_player}, {large.players:,} players", partial(_server_cpu_us, load=large)),
        "small": (f"{per_player}, {matches} matches of four", partial(_server_cpu_us, load=small)),
        "tournament": (
            "A duel of empty files, CPU ms",
            partial(_tournament_ms, is_sandboxed=False),
        ),
        "sandbox": ("The same in the sandbox, ms", partial(_tournament_ms, is_sandboxed=True)),
        "env": (
            "A step of `parallel_env`, CPU µs",
            lambda python: float(_output(python, _ENV_STEP)),
        ),
        "help": ("`fogline --help`, CPU ms", lambda python: _cost(python, "--help")[0]),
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
