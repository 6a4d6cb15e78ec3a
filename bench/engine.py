"""What a tick costs without sockets and storage: from plans as bytes to frames as bytes."""

import gc
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from math import isqrt
from random import Random
from statistics import fmean
from time import process_time
from uuid import UUID

from msgspec.structs import replace

from fogline.engine.game import game_on
from fogline.engine.model.pieces import Piece
from fogline.engine.model.plans import Plan
from fogline.engine.model.rules import Rules
from fogline.engine.scenarios.schema import ObjectSpec, PlayerSpec, Scenario
from fogline.engine.views.player_view import View
from fogline.protocol.client_messages import PlanMessage, parse_client_message
from fogline.protocol.codec import pack
from fogline.protocol.compact_plans import RowEncoder, numbered_actions
from fogline.protocol.diffs.player import ViewEncoder
from fogline.server.match.settings_request import read_settings
from fogline.server.match.state import Match

STAGES = ("read plans", "resolve", "views", "encode")
UNITS = 10

_MOVING_SHARE = 0.7
_BATCH_PLAYERS = 50
_ENDLESS_HP = 100
_FLEET = ("CORE", *["RANGER", "VANGUARD", "WORKER", "RANGER", "VANGUARD"] * 2)


def measure(
    ticks_by_players: Mapping[int, int], rounds: int, crowded: bool, rules: Rules
) -> dict[int, dict[str, float]]:
    """Per size of match: CPU microseconds per Unit for `STAGES`, and bytes per player and tick.

    The matches take turns, for their ticks each round, so a machine's slow spell hits them all.
    `frame_bytes` is the mean diff. `json_bytes` is the mean whole state, from one view in 50.
    The rules must have a square grid.
    """
    benches = {players: _Bench(players, crowded, rules) for players in ticks_by_players}
    for _ in range(rounds):
        for players, bench in benches.items():
            bench.play_round(ticks_by_players[players])
    return {players: bench.means() for players, bench in benches.items()}


class _Bench:
    """A match whose players wander, work and fight. Choosing their plans is not timed."""

    def __init__(self, players: int, crowded: bool, rules: Rules) -> None:
        names = [f"player-{number}" for number in range(players)]
        self._tick: dict[str, float] = defaultdict(float)
        self._counted_ticks: list[dict[str, float]] = []
        self._random = Random(0)
        self._match = _new_match(rules, names, _crowd(names, self._random) if crowded else None)
        self._encoders = {name: ViewEncoder() for name in names}
        self._row_encoder = RowEncoder(numbered_actions(rules))
        self._batches = [names[n : n + _BATCH_PLAYERS] for n in range(0, players, _BATCH_PLAYERS)]

    def play_round(self, ticks: int) -> None:
        self._play_tick()  # Not counted: it warms the caches that the other matches have used.
        self._counted_ticks += [self._play_tick() for _ in range(ticks)]

    def means(self) -> dict[str, float]:
        return {name: fmean(tick[name] for tick in self._counted_ticks) for name in self._tick}

    def _play_tick(self) -> dict[str, float]:
        match, world = self._match, self._match.running_world
        self._tick = defaultdict(float)
        # Nobody dies, so that every tick has the same number of Units.
        for entity in world.entities.values():
            entity.hp = _ENDLESS_HP if entity.hp < _ENDLESS_HP // 2 else entity.hp
        with self._timing("views"):
            match.open(now=0)
        sent = [plan for batch in self._batches for plan in self._show(batch)]
        with self._timing("read plans"):
            for name, frame in sent:
                message = parse_client_message(frame, text=False, allowed=(PlanMessage,))
                assert isinstance(message, PlanMessage)
                match.submit((name, "AGENT"), message, 0, self._encoders[name].ids_by_handle)
        with self._timing("resolve"):
            match.resolve(match.lock())
        return self._tick

    def _show(self, names: list[str]) -> list[tuple[str, bytes]]:
        """Make these players' frames, and return their answers."""
        with self._timing("views"):
            views = [self._match.view(name) for name in names]
        with self._timing("encode"):
            frames = [pack(self._encoders[view.player].frame(view, 1000)) for view in views]
        self._tick["frame_bytes"] += sum(map(len, frames)) / len(self._encoders)
        self._tick["json_bytes"] += len(pack(views[-1].as_state(), text=True)) / len(self._batches)
        return [(view.player, self._answer(view)) for view in views]

    def _answer(self, view: View) -> bytes:
        """A compact plan, as Fogline's own client sends."""
        by_id, ids = {p.id: p for p in view.objects}, self._encoders[view.player].ids_by_handle
        pieces = {handle: by_id[piece_id] for handle, piece_id in ids.items()}
        rows = self._row_encoder.rows(random_plan(view, self._random), pieces)
        return pack(("plan", view.tick, rows))

    @contextmanager
    def _timing(self, stage: str) -> Iterator[None]:
        was_collecting = gc.isenabled()
        gc.disable()
        started = process_time()
        try:
            yield
        finally:
            self._tick[stage] += 1e6 * (process_time() - started) / (len(self._encoders) * UNITS)
            if was_collecting:
                gc.enable()


def _new_match(rules: Rules, names: list[str], scenario: Scenario | None) -> Match:
    settings = read_settings({"rules": rules.name, "seed": "bench", "starting_units": UNITS})
    settings = replace(settings, scenario=scenario)
    match = Match(settings, rules.revision, plans_per_tick=1)
    match.begin(game_on(match.setup.new_world(names)))
    return match


def _crowd(names: list[str], random: Random) -> Scenario:
    """Each fleet is a column between enemy columns, with an object on every sixth cell."""
    columns = isqrt(len(names) * len(_FLEET)) + 1
    players = {}
    for number, name in enumerate(names):
        row, column = divmod(number, columns)
        objects = [
            ObjectSpec(
                str(UUID(int=random.getrandbits(128), version=4)),
                kind,
                (2 * column, 3 * (row * len(_FLEET) + place)),
            )
            for place, kind in enumerate(_FLEET)
        ]
        players[name] = PlayerSpec(objects)
    return Scenario(players)


def random_plan(view: View, random: Random) -> Plan:
    """Most Units wander, and the others try the work of their kind."""
    plan, directions = Plan(), tuple(view.rules.grid.directions)
    for unit in view.units:
        if random.random() < _MOVING_SHARE:
            plan.move(unit, random.choice(directions))
        elif unit.type == "WORKER":
            plan.deposit(unit) if unit.cargo else plan.harvest(unit)
        elif unit.type == "VANGUARD":
            plan.sweep(unit, random.choice(directions))
        else:
            plan.shoot(unit, _nearest_target(view, unit))
    return plan


def _nearest_target(view: View, ranger: Piece) -> Piece:
    """With no enemy in sight, a shot at one's own Core stands in for a miss."""
    distance = view.rules.grid.distance
    targets = view.enemies or view.objects[:1]
    return min(targets, key=lambda target: distance(ranger.position, target.position))
