"""How each bot of a local match did, apart from its score."""

from collections import Counter
from pathlib import Path
from statistics import median

from msgspec import Struct, field

from fogline.engine import PlanRejected
from fogline.protocol import End
from fogline.scripts.players.logs import last_lines
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.specs import BotSpec

SDK_FOR = {"modern": "0.2.9", "classic": "0.1.0"}
"""The version of the Arena Hero SDK that can read rules built on each base."""


class BotFailure(Struct):
    """Why a bot dropped out of its match, with the end of its log."""

    what: str
    last_lines: list[str]
    hint: str | None


class BotReport(Struct):
    think_ms_median: float | None
    think_ms_worst: float | None
    missed_ticks: int
    rejections: dict[str, int]
    failed_actions: dict[str, int]
    log: str | None
    failure: BotFailure | None = field(name="trouble")
    label: str = ""
    """What the user called the bot."""
    first_rejection: str | None = None
    output: str | None = None
    """The folder of the files that it wrote in its copy."""
    valid_plans: int = 0
    """The ticks in which a plan of its own counted."""


class MatchOutcome(Struct, frozen=True):
    result: End
    bots: dict[str, BotReport]
    """By player name, in the order of the seats."""
    rules: str


class BotStats:
    """What is counted of one bot while it plays."""

    def __init__(self, name: str, spec: BotSpec, options: ProcessOptions) -> None:
        self._name, self._spec, self._options = name, spec, options
        self.think_seconds: list[float] = []
        self.missed_ticks = self.valid_plans = 0
        self.failed_actions: Counter[str] = Counter()
        self._rejections: Counter[str] = Counter()
        self._first_rejection: str | None = None

    def add_rejection(self, rejection: PlanRejected) -> None:
        reasons = {problem["reason"] for problem in rejection.details}
        self._rejections.update(sorted(reasons) or [rejection.error])
        self._first_rejection = self._first_rejection or str(rejection)

    def report(self, failure: str | None = None, base_rules: str = "") -> BotReport:
        """`failure` says why it forfeited. `base_rules` is the ruleset under the match's."""
        spec, logs, output = self._spec, self._options.logs, self._options.output_of(self._name)
        log = None if spec.is_built_in or not logs else logs / f"{self._name}.log"
        has_planned = bool(self.think_seconds or self._rejections)
        hint = _sdk_hint(base_rules) if spec.is_command and not has_planned else None
        thinking = [1000 * seconds for seconds in self.think_seconds]
        return BotReport(
            round(median(thinking), 1) if thinking else None,
            round(max(thinking), 1) if thinking else None,
            self.missed_ticks,
            dict(self._rejections.most_common()),
            dict(self.failed_actions.most_common()),
            str(log) if log else None,
            BotFailure(failure, _last_lines(log) if log else [], hint) if failure else None,
            spec.label,
            self._first_rejection,
            str(output) if spec.folder and output.is_dir() else None,
            self.valid_plans,
        )


def _last_lines(path: Path) -> list[str]:
    return last_lines(path.read_bytes()) if path.exists() else []


def _sdk_hint(rules: str) -> str:
    """Each version of the Arena Hero SDK fails on the first state of the other's ruleset."""
    others = (f"--rules {name} (SDK {sdk})" for name, sdk in SDK_FOR.items() if name != rules)
    return (
        f"It never sent a plan. If it is an Arena Hero bot, try {' or '.join(others)}. "
        f"Only the SDK versions {' and '.join(SDK_FOR.values())} are known to work: "
        f"from an earlier 0.2, upgrade with pip install arena-hero=={SDK_FOR['modern']}"
    )
