"""A tournament: checking its bots, deciding which matches are left to play, and playing them."""

import json
import math
import time
from collections.abc import Collection
from dataclasses import dataclass, field

from fogline.scripts.common.runtime import Failure, say
from fogline.scripts.contests import tournament_files
from fogline.scripts.contests.checking import Check
from fogline.scripts.contests.printing import print_bot_failure
from fogline.scripts.contests.ratings import Results, head_to_head, rate
from fogline.scripts.contests.schedule import Schedule
from fogline.scripts.contests.series import PlayedMatch, Series
from fogline.scripts.contests.tournament_plan import PLAN_FILE, PlannedBot, TournamentPlan
from fogline.scripts.players.specs import storable
from fogline.scripts.terminal.progress import ShowProgress

_MOST_MATCHES = 100_000
# Saving rewrites every result, so a large tournament waits this many times as long as a save took.
_PLAY_TO_SAVE_RATIO = 20


@dataclass
class Tournament:
    series: Series
    plan: TournamentPlan
    """Its arguments are those of the running command."""
    played: list[PlayedMatch]
    checks: dict[str, Check] = field(default_factory=dict, init=False)
    has_begun: bool = field(default=False, init=False)
    _save_after: float = field(default=0, init=False)

    async def play(self, show: ShowProgress) -> None:
        def record(match: PlayedMatch) -> None:
            self.played.append(match)
            if time.monotonic() >= self._save_after:
                self._save_results()
            show("Matches", len(self.played), len(self.plan.pairings))

        if not self.plan.pairings:  # So that it can be resumed if it is stopped in the checks.
            self.series.save_json(PLAN_FILE, self.plan)
        async with self.series.started(show) as self.checks:
            self._update_plan()
            self.has_begun = True
            numbers = {match.number for match in self.played}
            unplayed = [pairing for pairing in self.plan.pairings if pairing.number not in numbers]
            try:
                await self.series.play(unplayed, record)
            finally:
                if self.played:
                    self._save_results()
                    tournament_files.save_for_entrants(self.series, self.results())

    def results(self) -> Results:
        matches = sorted(self.played, key=lambda match: match.number)
        ratings = rate(self.series.specs, matches, self.series.is_one_map)
        for rating in ratings:
            check = self.checks[rating.name]
            rating.sha256, rating.failure = check.sha256, check.failure
            rating.params = dict(check.spec.params)
        ratings.sort(key=lambda rating: bool(rating.failure))
        planned, rules = len(self.plan.pairings), self.series.rules.name
        return Results(rules, planned, ratings, head_to_head(matches), matches)

    def _update_plan(self) -> None:
        """Drop the results of bots that have changed, and plan the matches that are missing."""
        plan, checks = self.plan, self.checks
        scheduled = {name for pairing in plan.pairings for name in pairing.seats}
        changed = {name for name in scheduled if self._has_changed(name)}
        for name, check in checks.items():
            if check.failure and name in scheduled - changed:
                self._keep_despite_failure(check)
            elif check.failure:
                print_bot_failure(check.spec.shown, check.failure)
        names = [name for name, check in checks.items() if not check.failure]
        earlier = [pairing for pairing in plan.pairings if {*pairing.seats} <= {*names}]
        late = [name for name in names if name not in scheduled] if earlier else []
        added = self._schedule(names, len(earlier), len(late)).completing(earlier)
        self.series.check_maps({pairing.seed for pairing in added}, self.plan.arguments["--seats"])

        kept = [m for m in self.played if m.is_final and changed.isdisjoint(m.seats)]
        if plan.pairings:
            self._say_what_is_resumed(changed, late, len(added), len(kept), len(earlier))
        outdated = [pairing for pairing in plan.pairings if not changed.isdisjoint(pairing.seats)]
        plan.pairings, had_results, self.played = earlier + added, bool(self.played), kept
        if had_results:  # Before the plan, or a crash could leave old results under a new version.
            self._save_results()
        for pairing in outdated:
            self.series.remove_files_of(pairing)
        plan.bots = {
            n: PlannedBot(check.spec.label, _version(check)) for n, check in checks.items()
        }
        self.series.save_json(PLAN_FILE, plan)
        tournament_files.save_at_start(self.series, checks.values())

    def _has_changed(self, name: str) -> bool:
        check = self.checks[name]
        if check.failure and not check.sha256:
            problem = f"{check.spec.shown} {check.failure.what}"
            raise Failure(f"{problem}. It has matches already, so mend that to resume")
        return self.plan.bots[name].version not in (None, _version(check))

    @staticmethod
    def _keep_despite_failure(check: Check) -> None:
        """The same files have passed before, so no mishap of today's may cost their results."""
        if check.failure and not check.spec.snapshot_key:
            print_bot_failure(check.spec.shown, check.failure)
            raise Failure(f"{check.spec.shown} has not changed, but no longer builds")
        check.failure = None

    def _schedule(self, names: list[str], planned: int, late_entrants: int) -> Schedule:
        arguments = self.plan.arguments
        seats = arguments["--seats"] = arguments["--seats"] or len(names)
        if not 2 <= seats <= len(names):
            failed = [c for c in self.checks.values() if c.failure]
            causes = "; ".join(f"{c.spec.shown} {c.failure.what}" for c in failed if c.failure)
            raise Failure(f"only {len(names)} of the bots can play, which is too few: {causes}")
        if cap := arguments["--matches"]:
            # A late entrant gets as many matches as the others have, even past the cap.
            each = seats * math.ceil(planned / (len(names) - late_entrants))
            cap = max(cap, planned + late_entrants * each)
        schedule = Schedule(names, seats, self.plan.seeds, arguments["--seeds"], cap)
        if schedule.size > _MOST_MATCHES:
            advice = f"set --matches to {_MOST_MATCHES:,} or less"
            raise Failure(f"that is {schedule.size:,} matches; {advice}")
        return schedule

    def _say_what_is_resumed(
        self, changed: Collection[str], late: Collection[str], added: int, kept: int, earlier: int
    ) -> None:
        for name, check in self.checks.items():
            if name in changed:
                fate = "dropped" if check.failure else "played again"
                say(f"{check.spec.shown} has changed, so its matches are {fate}.", err=True)
            elif name in late:
                say(f"{check.spec.shown} is a late entrant.", err=True)
        maps, left = self.plan.arguments["--seeds"], earlier - kept
        say(f"Matches kept: {kept}. Left to play: {left}. Added: {added}. Seeds: {maps}.", err=True)

    def _save_results(self) -> None:
        started = time.monotonic()
        tournament_files.save_results(self.series, self.results())
        ended = time.monotonic()
        self._save_after = ended + _PLAY_TO_SAVE_RATIO * (ended - started)


def _version(check: Check) -> str:
    params = json.dumps(check.spec.params, sort_keys=True) if check.spec.params else ""
    return (check.sha256 or storable(check.spec.bot)) + params
