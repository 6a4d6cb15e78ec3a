"""The second baseline: the real server, sending each player's whole JSON state every tick.

Run as a script, this is `fogline` with that one change.
"""

from collections.abc import Sequence
from typing import Any
from unittest.mock import patch

import msgspec

from fogline.engine import Piece, Plan, View
from fogline.engine.model.rules import Rules
from fogline.protocol.diffs.player import ViewEncoder
from fogline.scripts.cli import main
from fogline.scripts.swarm.behaviours import Drill


def _whole_state(_encoder: ViewEncoder, view: View, left_ms: int) -> dict[str, Any]:
    state = msgspec.json.encode(view.as_state())
    return {"type": "snapshot", "tick": view.tick, "left_ms": left_ms, "state": state}


class JsonDrill(Drill):
    def __init__(self, _script: str, player: str) -> None:
        super().__init__(player)

    def read(self, frame: dict[str, Any], rules: Rules, words: Sequence[str]) -> None:
        self._rules = rules
        self._pieces = [
            Piece(o["id"], o.get("unit_type", "CORE"), o["position"], o["hp"], o["controlled"])
            for o in msgspec.json.decode(frame["state"])["objects"]
            if "id" in o
        ]

    def plan(self) -> Plan:
        return self.orders(self._rules, self._pieces)


if __name__ == "__main__":
    with patch.object(ViewEncoder, "frame", _whole_state):
        main()
