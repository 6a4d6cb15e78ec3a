"""What one process of a swarm counts and times."""

from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass, field, fields

SecondsByTick = defaultdict[int, "array[float]"]


def _no_seconds() -> "array[float]":  # Not a lambda, which could not be sent to another process.
    return array("f")


def _seconds_by_tick() -> SecondsByTick:
    return defaultdict(_no_seconds)


@dataclass
class Timings:
    """When things happened, tick by tick."""

    ack_seconds: SecondsByTick = field(default_factory=_seconds_by_tick)
    """From a plan to its ack."""
    frame_seconds: SecondsByTick = field(default_factory=_seconds_by_tick)
    """From the last tick's deadline to this tick's frame."""
    deadlines: dict[tuple[str, int], float] = field(default_factory=dict)
    """By match and tick, on the monotonic clock, which all processes of a machine share."""

    def add_deadline(self, match_id: str, tick: int, guess: float) -> None:
        """A frame that waited in a buffer overstates the deadline, so the earliest guess stays."""
        self.deadlines[match_id, tick] = min(self.deadlines.get((match_id, tick), guess), guess)

    def tick_seconds(self) -> SecondsByTick:
        """How long each tick really took in each match: from the last deadline to its own."""
        seconds = _seconds_by_tick()
        for (match_id, tick), deadline in self.deadlines.items():
            if (match_id, tick - 1) in self.deadlines:
                seconds[tick].append(deadline - self.deadlines[match_id, tick - 1])
        return seconds

    def __add__(self, other: "Timings") -> "Timings":
        both = Timings()
        for part in self, other:
            for tick, seconds in part.ack_seconds.items():
                both.ack_seconds[tick] += seconds
            for tick, seconds in part.frame_seconds.items():
                both.frame_seconds[tick] += seconds
            for (match_id, tick), guess in part.deadlines.items():
                both.add_deadline(match_id, tick, guess)
        return both


@dataclass
class Counters:
    connected: int = 0
    """Clients that have been welcomed at least once."""
    finished: int = 0
    frames: int = 0
    frame_bytes: int = 0
    spectator_frames: int = 0
    spectator_bytes: int = 0
    plans_on_time: int = 0
    """Ticks for which a well-behaved player had its plan acknowledged."""
    checks: int = 0
    desyncs: int = 0
    reconnections: int = 0
    rejections: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)
    """Why clients gave up."""
    timings: Timings = field(default_factory=Timings)

    def __add__(self, other: "Counters") -> "Counters":
        return Counters(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))
