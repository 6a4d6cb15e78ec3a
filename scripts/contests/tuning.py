"""Searching for a bot's best parameters with Optuna, and judging them against its defaults.

A trial plays one new map from both seats, against each rival. That is a noisy measure, so the
last quarter of the matches retries the best few on the same maps, where luck cannot pick one.
"""

import copy
import math
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from statistics import mean
from typing import Any, Literal

import msgspec
import optuna
from msgspec import Struct
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from fogline.engine.text import quote
from fogline.scripts.common.runtime import Failure, say
from fogline.scripts.contests.comparison import Comparison, refuse_bots_that_cannot_play
from fogline.scripts.contests.jobs import params_job
from fogline.scripts.contests.series import Pairing, PlayedMatch, Seeds, Series
from fogline.scripts.contests.series_printing import as_flags
from fogline.scripts.players.params import Defaults, typed_value
from fogline.scripts.players.specs import BotSpec
from fogline.scripts.terminal.progress import ShowProgress

Params = dict[str, Any]

TUNING_FILE = "tune.json"
_FINALISTS = 4
_SHARE_TO_RETRY = 0.25
_FIRST_TRIALS = 8
_DIGITS = 6
_FIRST_MATCH = 100_000
"""Past the numbers of a final comparison, whose files stay."""


class Trial(Struct):
    params: Params
    value: float
    map: int
    is_retry: bool


class TuningState(Struct):
    """What `--resume` needs. This is a stored format."""

    arguments: dict[str, Any]
    seeds: Seeds
    sha256: list[str | None] = []
    trials: list[Trial] = []
    version: Literal[1] = 1


@dataclass
class Tuning:
    """The series has the bot, and then its rivals."""

    series: Series
    state: TuningState
    ranges: Mapping[str, str]
    """By key, as the user typed them."""
    most_matches: int
    most_final_maps: int
    least_final_maps: int
    best: Params = field(default_factory=dict, init=False)
    comparison: Comparison | None = field(default=None, init=False)

    @property
    def matches_per_trial(self) -> int:
        return 2 * (len(self.series.specs) - 1)

    async def run(self, show: ShowProgress) -> None:
        series, self._show, self._match_numbers = self.series, show, count(_FIRST_MATCH)
        async with series.started(show) as checks:
            refuse_bots_that_cannot_play(checks.values())
            versions = [check.sha256 for check in checks.values()]
            if self.state.trials and versions != self.state.sha256:
                raise Failure(f"a bot has changed since the trials in {series.folder}; start anew")
            self.state.sha256, bot = versions, series.specs[0]
            defaults = await series.executor.run(partial(params_job, bot, series.options))
            space = {k: _distribution(bot, defaults, k, text) for k, text in self.ranges.items()}
            # A trial that waited in a queue could not have learned from those before it.
            slots = max(1, await series.executor.slots())
            series.executor.jobs_at_once = min(series.executor.jobs_at_once, slots)
            trials = self.most_matches // self.matches_per_trial
            retries = int(_SHARE_TO_RETRY * trials)
            if retries > _FINALISTS:
                retries -= retries % _FINALISTS  # Each finalist plays the same maps.
            await self._search(space, trials - retries)
            self.best = await self._retry_the_best()
            await self._judge()

    async def _search(self, space: dict[str, BaseDistribution], trials: int) -> None:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        earlier = [trial for trial in self.state.trials if not trial.is_retry]
        dice = random.Random(self.state.seeds.stem)
        first = _spread_evenly(space, max(trials // 3, min(_FIRST_TRIALS, trials)), dice)
        seed = dice.getrandbits(31) + len(earlier)
        sampler = optuna.samplers.TPESampler(n_startup_trials=1, seed=seed, constant_liar=True)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        finished = partial(optuna.trial.create_trial, distributions=space)
        study.add_trials(finished(params=trial.params, value=trial.value) for trial in earlier)
        for params in first[len(earlier) :]:
            study.enqueue_trial(params)

        async def search(map_number: int) -> None:
            asked = study.ask(space)
            study.tell(asked, await self._play(Trial(asked.params, 0, map_number, is_retry=False)))

        left = max(0, min(trials - len(earlier), self._trials_left()))
        await self.series.for_each(self._new_maps(left), search)

    async def _retry_the_best(self) -> Params:
        ranked = _best_first(trial for trial in self.state.trials if not trial.is_retry)
        finalists = ranked[: max(1, min(_FINALISTS, self._trials_left()))]
        maps = self._new_maps(self._trials_left() // len(finalists))
        retries = [Trial(params, 0, n, is_retry=True) for n in maps for params in finalists]
        await self.series.for_each(retries, self._play)
        retried = _best_first(trial for trial in self.state.trials if trial.is_retry)
        return {key: _rounded(value) for key, value in (retried or ranked)[0].items()}

    async def _play(self, trial: Trial) -> float:
        series = self.series
        params = {key: _rounded(value) for key, value in trial.params.items()}
        bot, values = replace(series.specs[0], params=params), []
        for rival in series.names[1:]:
            for seats in ([bot.name, rival], [rival, bot.name]):
                seed = self.state.seeds.of_map(trial.map)
                pairing = Pairing(next(self._match_numbers), seed, seats)
                try:
                    match = await series.play_match(pairing, bot)
                finally:
                    series.remove_files_of(pairing)
                if not match.is_final:
                    raise Failure("a match failed; go on with --resume")
                values.append(_value_of(match, bot.name, rival))
        trial.value = mean(values)
        self.state.trials.append(trial)
        series.save_json(TUNING_FILE, self.state)
        leading = {key: _rounded(value) for key, value in _best_first(self.state.trials)[0].items()}
        done = len(self.state.trials) * self.matches_per_trial
        self._show(f"Best so far: {as_flags(leading)}. Matches", done, self.most_matches)
        return trial.value

    async def _judge(self) -> None:
        say(
            f"The best values are {as_flags(self.best)}. Comparing them with the defaults.",
            err=True,
        )
        duel, bot = copy.copy(self.series), self.series.specs[0]
        duel.specs = [
            replace(bot, name="tuned", label="tuned", params=self.best),
            replace(bot, name="defaults", label="defaults"),
        ]
        # Other maps for each budget, so that no search has seen them, nor an earlier verdict.
        stem = f"{self.state.seeds.stem}-final{len(self.state.trials)}"
        seeds = Seeds(stem, self.state.seeds.is_secret)
        self.comparison = Comparison(duel, seeds, self.most_final_maps, self.least_final_maps)
        await self.comparison.play(self._show)

    def _trials_left(self) -> int:
        return max(0, self.most_matches // self.matches_per_trial - len(self.state.trials))

    def _new_maps(self, how_many: int) -> range:
        first = max((trial.map for trial in self.state.trials), default=0) + 1
        return range(first, first + how_many)


def _distribution(bot: BotSpec, defaults: Defaults, key: str, text: str) -> BaseDistribution:
    value_of = partial(typed_value, bot, defaults, key)
    if "," in text or ":" not in text:
        return CategoricalDistribution(
            list(dict.fromkeys(value_of(t.strip()) for t in text.split(",")))
        )
    low, high = map(value_of, text.split(":", 1))
    if not ({type(low), type(high)} <= {int, float} and low < high):
        raise Failure(f"--param {key} takes LOW:HIGH, two rising numbers, not {quote(text)}")
    is_whole = type(low) is int and type(high) is int
    return IntDistribution(low, high) if is_whole else FloatDistribution(low, high)


def _spread_evenly(
    space: Mapping[str, BaseDistribution], trials: int, dice: random.Random
) -> list[Params]:
    """Each key gets every part of its range once. Chance would leave gaps in a short search."""
    shares = [(number + 0.5) / trials for number in range(trials)]
    columns = {key: dice.sample(shares, trials) for key in space}
    return [{key: _at(space[key], columns[key][n]) for key in space} for n in range(trials)]


def _at(values: Any, share: float) -> Any:
    if isinstance(values, CategoricalDistribution):
        return values.choices[int(share * len(values.choices))]
    if isinstance(values, IntDistribution):
        return values.low + int(share * (values.high - values.low + 1))
    return values.low + share * (values.high - values.low)


def _value_of(match: PlayedMatch, name: str, rival: str) -> float:
    """The result, and the margins, which still tell values apart when all win or all lose."""
    if name in match.forfeits:
        return -2
    ticks = max(1, match.ticks)
    others = sum(match.lead(name, rival, score) for score in ("damage", "deposited"))
    margins = match.lead(name, rival) / ticks + 0.1 * math.tanh(others / ticks)
    return match.score(name, rival) + margins


def _best_first(trials: Iterable[Trial]) -> list[Params]:
    """Each set of values once, by the mean of its trials."""
    by_params = defaultdict[bytes, list[Trial]](list)
    for trial in trials:
        by_params[msgspec.json.encode(trial.params, order="sorted")].append(trial)
    ranked = sorted(by_params.values(), key=lambda same: -mean(trial.value for trial in same))
    return [same[0].params for same in ranked]


def _rounded(value: Any) -> Any:
    """So that what is printed is what was played."""
    return float(f"{value:.{_DIGITS}g}") if isinstance(value, float) else value
