"""The checks on a replay's entries that need no engine, made before any tick is played."""

from fogline.engine.too_large import TooLarge
from fogline.protocol.server_messages import End
from fogline.server.match.missed_ticks import LONGEST_DETAIL, PackedMissed
from fogline.server.match.records import Checkpoint, TickRecord, checkpoint_rows
from fogline.server.match.settings import Settings
from fogline.server.replays import format as file
from fogline.server.replays.limits import ReplayLimits

_LONGEST_NAME = 256
_MAY_FOLLOW: dict[type, tuple[type, ...]] = {
    file.Header: (file.StartEntry,),
    file.StartEntry: (file.TickEntry, file.ResultEntry),
    file.TickEntry: (file.TickEntry, file.ChecksumEntry, file.ResultEntry),
    file.ChecksumEntry: (file.TickEntry, file.ResultEntry),
    file.ResultEntry: (file.SealEntry,),
}


class Outline:
    """Give `check` each entry after the header. It raises `ValueError`."""

    def __init__(self, settings: Settings, limits: ReplayLimits) -> None:
        self._settings, self._limits = settings, limits
        self._last: type = file.Header
        self._tick = self._initial_players = self._joins = 0

    def check(self, entry: file.Entry) -> None:
        if type(entry) not in _MAY_FOLLOW[self._last]:
            raise ValueError("its entries are out of order")
        self._last = type(entry)
        match entry:
            case file.StartEntry(checkpoint):
                self._check_start(checkpoint)
            case file.TickEntry(record):
                self._check_tick(record)
            case file.ResultEntry(End() as result):
                self._check_result(result)

    def _check_start(self, checkpoint: Checkpoint) -> None:
        self._tick = checkpoint.tick
        rows = checkpoint_rows(checkpoint, self._limits.entry_bytes)
        self._initial_players = self._limits.check_values(rows, "its checkpoint") // 2

    def _check_tick(self, record: TickRecord) -> None:
        if record.tick != self._tick:
            raise ValueError(f"it has tick {record.tick} where tick {self._tick} should be")
        self._tick += 1
        if 0 < self._settings.ticks < self._tick - self._settings.first_tick:
            raise ValueError("it has more ticks than its match")
        players = self._initial_players + self._joins
        slots = {(number, source) for number, source, _ in record.plans if 0 <= number < players}
        if len(slots) < len(record.plans):
            raise ValueError(f"tick {record.tick} has a plan twice, or one of no player")
        if not _is_possible(record.missed, players):
            raise ValueError(f"tick {record.tick} has an impossible reason for a missing plan")
        if any(len(name) > _LONGEST_NAME for name in record.joins):
            raise ValueError(f"tick {record.tick} has a name that is too long")
        self._joins += len(record.joins)
        if self._joins * (1 + self._settings.starting_units) > self._limits.joining_objects:
            raise TooLarge("its late players bring", self._limits.joining_objects, "objects")

    def _check_result(self, result: End) -> None:
        settings = self._settings
        if (result.ticks, result.seed) != (self._tick - settings.first_tick, settings.seed):
            raise ValueError("its result is not that of the match")
        expected = "COMPLETED" if 0 < settings.ticks == result.ticks else "STOPPED"
        by_forfeit = ("FORFEIT", "INTERRUPTED") if settings.allows_forfeits else ()
        if result.reason not in (expected, "ERROR", *by_forfeit):
            raise ValueError("its result gives the wrong reason for the end")


def _is_possible(missed: PackedMissed, players: int) -> bool:
    numbers = [number for _, _, group in missed for number in group]
    is_each_once = len({number for number in numbers if 0 <= number < players}) == len(numbers)
    return is_each_once and all(
        group and max(len(reason), len(detail)) <= LONGEST_DETAIL
        for reason, detail, group in missed
    )
