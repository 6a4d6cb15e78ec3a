"""A player's views as a snapshot followed by diffs."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from fogline.engine.geometry.chunks import chunk_of, index_of
from fogline.engine.model.explored import Explored, with_codes
from fogline.engine.model.pieces import Beacon, Piece
from fogline.engine.model.rules import Rules
from fogline.engine.model.standings import Scores
from fogline.engine.views.player_view import View, in_view_order
from fogline.protocol.diffs.objects import ChangeDecoder, ChangeEncoder

_SENT_WHEN_CHANGED = ("resources", "respawn_at_tick", "beacon", "last_tick", "scores")


class ViewEncoder:
    """Serves one connection. Its frames depend on the views that it is given, and nothing else."""

    def __init__(self) -> None:
        self._changes = ChangeEncoder()
        self.ids_by_handle: Mapping[int, str] = self._changes.ids_by_handle
        self._tick = 0
        self.restart()

    def restart(self) -> None:
        """Make the next frame a snapshot. Handles stay, since a plan on its way may use them."""
        self._last: dict[str, object] = {}
        self._explored: Explored = {}
        self._explored_at_tick: int | None = None

    def frame(self, view: View, left_ms: int) -> dict[str, Any]:
        """A snapshot the first time, and if the ticks go back. Otherwise a diff."""
        if view.tick < self._tick:
            self.restart()  # No diff can take back explored ground.
        self._tick = view.tick
        frame: dict[str, Any] = {"type": "diff", "tick": view.tick, "left_ms": left_ms}
        last, changes = self._last, self._changes.advance(view.objects, view.events)
        if not last:
            changes = self._changes.snapshot(view.events)
            frame |= {"type": "snapshot", "player": view.player}
            if view.map_radius is not None:
                frame["map_radius"] = view.map_radius
        for name in _SENT_WHEN_CHANGED:
            value = getattr(view, name)
            if value != last.get(name):
                frame[name] = last[name] = value
        frame |= changes
        if view.explored:
            frame |= self._ground(view)
        return frame

    def _ground(self, view: View) -> dict[str, Any]:
        """The cells new in this tick, and whole chunks where the client lacks more than those."""
        before, now = self._explored, view.explored
        parts: dict[str, Sequence[object]] = {}
        if self._explored_at_tick != view.tick - 1:
            parts["explored"] = [
                (*key, now[key]) for key in sorted(now) if now[key] != before.get(key)
            ]
        parts["terrain"] = [
            (*cell, now[chunk_of(cell)][index_of(cell)]) for cell in view.newly_explored
        ]
        self._explored, self._explored_at_tick = now, view.tick
        return {name: part for name, part in parts.items() if part}


class ViewDecoder:
    """Takes one connection's frames. A snapshot replaces all that came before."""

    def __init__(self, rules: Rules, words: Sequence[str]) -> None:
        self._rules = rules
        self._changes = ChangeDecoder(words)
        self.pieces_by_handle: Mapping[int, Piece] = self._changes.pieces
        self._last: dict[str, Any] = {}
        self._explored: Explored = {}

    def view(self, frame: dict[str, Any]) -> View:
        if frame["type"] == "snapshot":
            self._changes.pieces.clear()
            self._last, self._explored = {}, {}
        events = self._changes.apply(frame, events_tick=frame["tick"] - 1)
        last = self._last
        last.update(frame)
        if chunks := frame.get("explored"):
            self._explored = {**self._explored, **{(x, y): codes for x, y, codes in chunks}}
        if fresh := {(x, y): code for x, y, code in frame.get("terrain", ())}:
            self._explored = with_codes(self._explored, fresh)
        return View(
            rules=self._rules,
            player=last["player"],
            tick=frame["tick"],
            resources=last["resources"],
            respawn_at_tick=last.get("respawn_at_tick"),
            beacon=msgspec.convert(last["beacon"], Beacon),
            objects=in_view_order(list(self._changes.pieces.values())),
            events=tuple(events),
            map_radius=last.get("map_radius"),
            explored=self._explored,
            newly_explored=tuple(fresh),
            last_tick=last.get("last_tick"),
            scores=msgspec.convert(last.get("scores", {}), Scores),
        )
