"""How a set of objects changed, and the events that came with it, in compact form.

An object's id crosses the wire once. After that it has a small *handle*, which only this
encoder and its decoder know, so handles say nothing about objects that were never shown.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec.structs import asdict, astuple, replace

from fogline.engine.model.events import Event
from fogline.engine.model.pieces import Piece

# An event type or reason on this list travels as its index. The welcome carries the list.
WORDS = (
    "UNIT_MOVE_SUCCEEDED",
    "UNIT_MOVE_FAILED",
    "MOVE_BLOCKED_TERRAIN",
    "MOVE_CONTESTED",
    "MOVE_SWAP_BLOCKED",
    "MOVE_DESTINATION_OCCUPIED",
    "MOVE_DEPENDENCY_FAILED",
    "CELL_UNIT_LIMIT",
    "HARVEST_SUCCEEDED",
    "HARVEST_FAILED",
    "NOT_RESOURCE_CELL",
    "CARGO_FULL",
    "BEACON_HARVEST_BONUS",
    "DEPOSIT_SUCCEEDED",
    "DEPOSIT_FAILED",
    "WORKER_EMPTY",
    "CORE_NOT_PRESENT",
    "SWEEP_RESOLVED",
    "SHOT_HIT",
    "SHOT_MISSED",
    "UNIT_DAMAGED",
    "CORE_DAMAGED",
    "ATTACK",
    "DESTRUCTION_PARTICIPATION",
    "CORE_SPAWN_SUCCEEDED",
    "CORE_SPAWN_FAILED",
    "INSUFFICIENT_RESOURCES",
    "CORE_MOVE_PROGRESS",
    "UPKEEP_PAID",
)
_WORD_INDEX = {word: index for index, word in enumerate(WORDS)}
_EVENT_COLUMNS = 6


class ChangeEncoder:
    def __init__(self) -> None:
        self._pieces: dict[str, Piece] = {}
        self._handles: dict[str, int] = {}
        self._free_handles: list[int] = []
        self.ids_by_handle: dict[int, str] = {}

    def advance(self, pieces: Iterable[Piece], events: Sequence[Event]) -> dict[str, Any]:
        """What changed since the last call. Empty parts are left out."""
        before, handles = self._pieces, self._handles
        now = self._pieces = {}
        objects: list[object] = []
        moved: list[object] = []
        for piece in pieces:
            now[piece.id] = piece
            old = before.pop(piece.id, None)
            if old is None:
                objects.append((self._new_handle(piece.id), piece))
                continue
            position, sight, was = piece.position, piece.sight, old.position
            if position != was or sight != old.sight:
                dx, dy, handle = position[0] - was[0], position[1] - was[1], handles[piece.id]
                moved.append((handle, dx, dy, sight) if sight else (handle, dx, dy))
                old = replace(old, position=position, sight=sight)
            if old != piece:
                objects.append((handles[piece.id], _changed_fields(old, piece)))
        # Events come first: they may still name an object that is gone.
        rows = self._event_rows(events)
        gone = [handles.pop(piece_id) for piece_id in before]
        for handle in gone:
            del self.ids_by_handle[handle]
        self._free_handles += gone
        return _without_empty(objects=objects, moved=moved, gone=gone, events=rows)

    def snapshot(self, events: Sequence[Event]) -> dict[str, Any]:
        """All objects as of the last `advance`, for a decoder that has seen no earlier frame."""
        objects = [(self._handles[piece_id], piece) for piece_id, piece in self._pieces.items()]
        return _without_empty(objects=objects, events=self._event_rows(events))

    def _new_handle(self, piece_id: str) -> int:
        handle = self._free_handles.pop() if self._free_handles else len(self._handles)
        self._handles[piece_id], self.ids_by_handle[handle] = handle, piece_id
        return handle

    def _event_rows(self, events: Sequence[Event]) -> list[object]:
        """Rows of [type, actor, reason, values, target, position], without trailing nils."""
        handles, pieces, words = self._handles, self._pieces, _WORD_INDEX
        rows: list[object] = []
        for event in events:
            _, kind, reason, actor, target, position, values = astuple(event)
            piece = pieces.get(actor)
            if piece and piece.position == position:
                position = None
                # Most events have only a type, an actor and perhaps a reason.
                if values is None and target is None:
                    word, handle = words.get(kind, kind), handles[actor]
                    rows.append(
                        (word, handle, words.get(reason, reason)) if reason else (word, handle)
                    )
                    continue
            row = [
                words.get(kind, kind),
                handles.get(actor, actor),
                words.get(reason, reason),
                values,
                handles.get(target, target),
                position,
            ]
            while row[-1] is None:
                row.pop()
            rows.append(row)
        return rows


class ChangeDecoder:
    def __init__(self, words: Sequence[str]) -> None:
        self._words = words
        self.pieces: dict[int, Piece] = {}

    def apply(self, changes: dict[str, Any], events_tick: int) -> list[Event]:
        """Update `pieces`, and return the events."""
        pieces = self.pieces
        for handle, dx, dy, *rest in changes.get("moved", ()):
            old = pieces[handle]
            position = old.position[0] + dx, old.position[1] + dy
            pieces[handle] = replace(old, position=position, sight=rest[0] if rest else b"")
        for handle, fields in changes.get("objects", ()):
            known = asdict(pieces[handle]) if handle in pieces else {}
            pieces[handle] = msgspec.convert(known | fields, Piece)
        events = [self._event(row, events_tick) for row in changes.get("events", ())]
        for handle in changes.get("gone", ()):
            del pieces[handle]
        return events

    def _event(self, row: list[Any], tick: int) -> Event:
        kind, actor, reason, values, target, position = (row + [None] * 5)[:_EVENT_COLUMNS]
        if type(actor) is int:
            position = position or self.pieces[actor].position
            actor = self.pieces[actor].id
        return Event(
            tick,
            self._words[kind] if type(kind) is int else kind,
            self._words[reason] if type(reason) is int else reason,
            actor,
            self.pieces[target].id if type(target) is int else target,
            position and (position[0], position[1]),
            values,
        )


def _changed_fields(old: Piece, new: Piece) -> dict[str, object]:
    fields = zip(Piece.__struct_fields__, astuple(old), astuple(new), strict=True)
    return {name: value for name, was, value in fields if was != value}


def _without_empty(**parts: Sequence[object]) -> dict[str, Any]:
    return {name: part for name, part in parts.items() if part}
