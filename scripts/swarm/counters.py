"""What one process of a swarm counts."""

from collections import Counter
from dataclasses import dataclass, field, fields

from fogline.scripts.swarm.timings import Timings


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
