"""The search for the most players that a server holds at a given tick."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from fogline.engine.custom_rules import rules_from
from fogline.scripts.common.runtime import Failure
from fogline.scripts.swarm.load_test import Load, Outcome
from fogline.scripts.swarm.report import Thresholds

_PRECISION = 0.1


@dataclass(frozen=True)
class Trial:
    load: Load
    outcome: Outcome | None
    """None if the test could not be played to its end."""
    missed: list[str]

    def verdict(self) -> str:
        verdict = f"failed, {'; '.join(self.missed)}" if self.missed else "held"
        if self.outcome and (real := self.outcome.report.mean_tick_seconds):
            return f"{verdict} (real tick {real:.3f} s)"
        return verdict


class CapacitySearch:
    def __init__(
        self,
        test: Callable[[Load], Awaitable[Outcome]],
        thresholds: Thresholds,
        say: Callable[[str], None],
    ) -> None:
        self._test, self._thresholds, self._say = test, thresholds, say
        self.trials: list[Trial] = []
        self._largest_held: Trial | None = None
        self._smallest_failed: Trial | None = None

    async def run(self, first: Load) -> Outcome:
        """Double the load until it fails, and then halve the gap until it is within a tenth.

        Returns the largest run that held, or if none did, the smallest that was played.
        """
        is_one_match = first.matches == 1
        seats = rules_from(first.rules).most_players if first.rules and is_one_match else None
        size = first.players if is_one_match else first.matches
        held = failed = 0
        while held != seats and not (failed and failed - held <= max(1, _PRECISION * held)):
            trial = await self._try(_resized(first, size))
            if trial.missed:
                failed, self._smallest_failed = size, trial
            else:
                held, self._largest_held = size, trial
            size = (held + failed) // 2 if failed else min(2 * held, seats or 2 * held)
        trials = [self._largest_held] if self._largest_held else reversed(self.trials)
        return next(trial.outcome for trial in trials if trial.outcome)

    def conclusion(self) -> str:
        held, failed = self._largest_held, self._smallest_failed
        tick = f"at a tick of {self.trials[0].load.tick_seconds:g} s"
        if not held:
            return f"No load held {tick}."
        if not failed:
            return f"Capacity {tick}: {held.load}, which is all that these rules seat in a match."
        if not failed.outcome:
            reason = f"The test of {failed.load} broke off: {failed.missed[0]}"
            return f"Capacity {tick}: at least {held.load}. {reason}"
        if failed.outcome.report.swarm_was_bottleneck:
            reason = "beyond which the swarm itself was the bottleneck: give it more --processes"
            return f"Capacity {tick}: at least {held.load}, {reason}."
        return f"Capacity {tick}: {held.load}."

    def as_data(self) -> dict[str, object]:
        held = self._largest_held
        trials = [
            {
                "players": trial.load.players,
                "matches": trial.load.matches,
                "missed": trial.missed,
                "report": trial.outcome and trial.outcome.report,
            }
            for trial in self.trials
        ]
        return {"capacity": held.load.players if held else 0, "trials": trials}

    async def _try(self, load: Load) -> Trial:
        try:
            outcome = await self._test(load)
            trial = Trial(load, outcome, self._thresholds.missed_by(outcome.report))
        except Failure as error:
            if not self.trials:
                raise  # In the first trial, a wrong flag is far likelier than too large a load.
            trial = Trial(load, None, [str(error)])
        self.trials.append(trial)
        self._say(f"{load}: {trial.verdict()}")
        return trial


def _resized(first: Load, size: int) -> Load:
    """One match gets `size` players. Several become `size` matches, each as large as before."""
    if first.matches == 1:
        return replace(first, players=size)
    return replace(first, players=size * first.players // first.matches, matches=size)
