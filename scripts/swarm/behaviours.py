"""How a load test's players turn frames into plans."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, Protocol

from fogline.engine import Action, Piece, Plan
from fogline.engine.model.rules import Rules
from fogline.engine.terrain.line_of_sight import HIDDEN, SEEN_OBSTACLE, sight_table
from fogline.protocol.diffs.objects import ChangeDecoder
from fogline.protocol.diffs.player import ViewDecoder
from fogline.scripts.bots import Bot
from fogline.scripts.players.loading import load_bot

DRILL = "drill"
_MOVING_SHARE = 0.7
_HARVEST, _DEPOSIT = Action("HARVEST"), Action("DEPOSIT")


class Behaviour(Protocol):
    pieces_by_handle: Mapping[int, Piece]

    def read(self, frame: dict[str, Any], rules: Rules, words: Sequence[str]) -> None:
        """Take in every snapshot and diff, in order."""

    def plan(self) -> Plan | dict[str, Any]: ...


BehaviourFactory = Callable[[str, str], Behaviour]
"""Takes the name of a script, and of the player."""


def new_behaviour(script: str, player: str) -> Behaviour:
    if script == DRILL:
        return Drill(player)
    return BotBehaviour(load_bot(script, player))


class BotBehaviour:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self.pieces_by_handle: Mapping[int, Piece] = {}

    def read(self, frame: dict[str, Any], rules: Rules, words: Sequence[str]) -> None:
        if frame["type"] == "snapshot":
            self._decoder = ViewDecoder(rules, words)
            self.pieces_by_handle = self._decoder.pieces_by_handle
        self._view = self._decoder.view(frame)

    def plan(self) -> Plan:
        return self._bot.act(self._view)


class Drill:
    """Each tick 70% of the Units step onto open ground, and the rest try to work or fight.

    It tracks only objects and builds no `View`, so one process can run thousands of players.
    """

    def __init__(self, player: str) -> None:
        self._random = random.Random(player).random
        self.pieces_by_handle: Mapping[int, Piece] = {}

    def read(self, frame: dict[str, Any], rules: Rules, words: Sequence[str]) -> None:
        if frame["type"] == "snapshot":
            self._rules, self._decoder = rules, ChangeDecoder(words)
            self.pieces_by_handle = self._decoder.pieces
        self._decoder.apply(frame | {"events": ()}, frame["tick"])

    def plan(self) -> Plan:
        return self.orders(self._rules, self.pieces_by_handle.values())

    def orders(self, rules: Rules, pieces: Iterable[Piece]) -> Plan:
        actions, rangers, enemy = {}, [], None
        for piece in pieces:
            if not piece.controlled:
                enemy = piece
            elif piece.type == "CORE":
                continue
            elif self._random() < _MOVING_SHARE:
                actions[piece.id] = self._step(rules, piece)
            elif piece.type == "WORKER":
                actions[piece.id] = _DEPOSIT if piece.cargo else _HARVEST
            elif piece.type == "VANGUARD":
                actions[piece.id] = Action("SWEEP", self._step(rules, piece).direction)
            else:
                rangers.append(piece)
        plan = Plan(actions)
        for ranger in rangers:
            plan.shoot(ranger, enemy or ranger)
        return plan

    def _step(self, rules: Rules, unit: Piece) -> Action:
        steps, codes = _steps(rules, unit.type), int.from_bytes(unit.sight, "little")
        first = int(self._random() * len(steps))
        for turn in range(len(steps)):
            shift, move = steps[first - turn]
            if codes >> shift & HIDDEN != SEEN_OBSTACLE:
                break
        return move


@cache
def _steps(rules: Rules, unit_type: str) -> list[tuple[int, Action]]:
    """Each move, with the bit offset of its destination in the Unit's packed `sight`."""
    offsets = sight_table(rules.grid, rules.kinds[unit_type].sight).offsets
    directions = rules.grid.directions
    return [(2 * offsets.index(step), Action("MOVE", name)) for name, step in directions.items()]
