"""A player's views as a snapshot followed by diffs."""

from collections.abc import Sequence
from typing import Any

import msgspec

from fogline.engine.pieces import Beacon
from fogline.engine.rules import Rules
from fogline.engine.view import View, in_view_order
from fogline.protocol.changes import ChangeDecoder, ChangeEncoder

_SENT_WHEN_CHANGED = ("resources", "respawn_at_tick", "beacon")


class ViewEncoder:
    """Serves one connection. Its frames depend on the views that it is given, and nothing else."""

    def __init__(self) -> None:
        self._changes = ChangeEncoder()
        self._last: dict[str, object] = {}

    def frame(self, view: View, left_ms: int) -> dict[str, Any]:
        """A snapshot the first time, and diffs from then on."""
        frame: dict[str, Any] = {"type": "diff", "tick": view.tick, "left_ms": left_ms}
        last = self._last
        if not last:
            frame |= {"type": "snapshot", "player": view.player}
        for name in _SENT_WHEN_CHANGED:
            value = getattr(view, name)
            if value != last.get(name):
                frame[name] = last[name] = value
        frame |= self._changes.advance(view.objects, view.events)
        return frame


class ViewDecoder:
    """Takes one snapshot and the diffs that follow it."""

    def __init__(self, rules: Rules, words: Sequence[str]) -> None:
        self._rules = rules
        self._changes = ChangeDecoder(words)
        self._last: dict[str, Any] = {}

    def view(self, frame: dict[str, Any]) -> View:
        events = self._changes.apply(frame, events_tick=frame["tick"] - 1)
        last = self._last
        last.update(frame)
        return View(
            rules=self._rules,
            player=last["player"],
            tick=frame["tick"],
            resources=last["resources"],
            respawn_at_tick=last.get("respawn_at_tick"),
            beacon=msgspec.convert(last["beacon"], Beacon),
            objects=in_view_order(list(self._changes.pieces.values())),
            events=tuple(events),
        )
