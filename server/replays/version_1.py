"""Replays of version 1, whose stored standings go by score even after a forfeit."""

from collections import Counter
from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from fogline.protocol.server_messages import End
from fogline.server.match.forfeits import HUNG_AFTER_DEADLINES
from fogline.server.match.records import checkpoint_rows
from fogline.server.match.result import with_verdict
from fogline.server.replays import format as file

_LOCAL_MATCH_ID = "game"
_CAUSE_BY_DETAIL = {"hung: ": "HUNG", "did not connect in ": "NO_SHOW"}


def announced_result(header: file.Header, entries: Iterable[file.Entry], stored: End) -> End:
    """A local match stored no forfeits. It marked a bot as `CRASHED` once it had ended it."""
    names: list[str] = []
    forfeits, late_in_a_row = dict(stored.forfeits), Counter[str]()
    for entry in entries:
        if isinstance(entry, file.StartEntry):
            rows = list(checkpoint_rows(entry.checkpoint))
            names = [msgspec.msgpack.decode(row)[0] for row in rows[1 : len(rows) // 2 + 1]]
        elif isinstance(entry, file.TickEntry):
            before, late_in_a_row = late_in_a_row, Counter()
            for reason, detail, numbers in entry.record.missed:
                for name in map(names.__getitem__, numbers):
                    late_in_a_row[name] = before[name] + 1 if reason == "LATE" else 0
                    if reason == "CRASHED":
                        forfeits[name] = _cause(detail)
            names += entry.record.joins
    if header.match == _LOCAL_MATCH_ID:  # A bot that hung in the last tick was never marked.
        forfeits |= {n: "HUNG" for n in names if late_in_a_row[n] == HUNG_AFTER_DEADLINES}
    # A local match with a command was stopped when its last bot failed, before it could mark it.
    was_stopped = header.match != _LOCAL_MATCH_ID and stored.reason == "STOPPED"
    is_void = was_stopped and 0 < len(forfeits) == len(names) - 1
    return with_verdict(replace(stored, forfeits=forfeits, void=is_void), names)


def _cause(detail: str) -> str:
    return next((c for start, c in _CAUSE_BY_DETAIL.items() if detail.startswith(start)), "CRASHED")
