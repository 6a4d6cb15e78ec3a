"""A match's records: the joins and plans of each tick, and checkpoints of the world.

Crash recovery, delayed spectators and replays all read this one format.
"""

import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from uuid import UUID

import msgpack
import msgspec
from msgspec import Struct

from fogline.engine.game import Game, step_validated, world_of
from fogline.engine.model.plans import Action, Plan, interned, overridden
from fogline.engine.model.serialization import checksum_of, event_rows, restore, state_rows
from fogline.engine.model.world import Player, World
from fogline.engine.too_large import TooLarge
from fogline.protocol.client_messages import SOURCES, Source
from fogline.server.match.missed_ticks import UNKNOWN, MissedTick, PackedMissed

# An action on this list is stored as its index, so the list may only grow at its end.
_CODED_ACTIONS = (
    *map(Action, ["WAIT", "PICKUP_BEACON", "DROP_BEACON", "HARVEST", "DEPOSIT"]),
    *map(Action, ["REPAIR_SHIELD", "CANCEL_MOVE"]),
    *(Action("SPAWN", unit_type=kind) for kind in ["WORKER", "VANGUARD", "RANGER"]),
    *(
        Action(action_type, direction)
        for action_type in ["MOVE", "SWEEP", "START_MOVE"]
        for direction in ["UP", "RIGHT", "DOWN", "LEFT"]
    ),
    Action("EXPLORE"),
    *(
        Action(action_type, direction)
        for action_type in ["MOVE", "SWEEP", "START_MOVE"]
        for direction in ["UP_RIGHT", "DOWN_RIGHT", "DOWN_LEFT", "UP_LEFT"]
    ),
    *map(Action, ["HEAL", "SELF_DESTRUCT"]),
)
_CODE_OF = {interned(action): code for code, action in enumerate(_CODED_ACTIONS)}
_LONGEST_PACKED_ACTION = 64
_LARGEST_CHECKPOINT_BYTES = 2**30
_INFLATE_BYTES = 2**20
_encode = msgspec.msgpack.Encoder().encode
_decode_plan: Callable[[bytes], list[Any]] = msgspec.msgpack.Decoder(
    list[int | tuple[str, tuple[int, int], bytes | None]]
).decode

PlansByPlayer = dict[str, dict[Source, Plan]]


class TickRecord(Struct, frozen=True, array_like=True):
    tick: int
    joins: list[str]
    plans: list[tuple[int, int, bytes]]
    """Each is the player's index in joining order, an index into `SOURCES`, and a packed plan."""
    missed: PackedMissed = []
    """Why players had no plan. Older records lack it, and it never affects play."""
    banks_ms: list[int] = []
    """With time banks: what each player has left after the tick, in joining order."""


class Checkpoint(Struct, frozen=True, array_like=True):
    """The world at the start of `tick`."""

    tick: int
    checksum: str
    rows: bytes
    """Compressed: the state rows, then each player's events."""


def pack_plan(player: Player, plan: Plan) -> bytes:
    """A flat list of each object's serial number and its action."""
    units, code_of = player.units, _CODE_OF
    flat: list[object] = []
    for unit_id, action in plan.unit_actions.items():
        code = code_of.get(action)
        flat += units[unit_id].serial, _pack_action(action) if code is None else code
    if player.core and plan.core_action:
        flat += player.core.serial, code_of[plan.core_action]
    return _encode(flat)


def unpack_plan(player: Player, packed: bytes) -> Plan:
    entities = {entity.serial: entity for entity in player.entities()}
    if len(packed) > _LONGEST_PACKED_ACTION * (len(entities) + 1):
        raise ValueError(f"a plan of {player.name} is longer than its objects can need")
    flat = _decode_plan(packed)
    plan = Plan()
    for serial, stored in zip(flat[::2], flat[1::2], strict=True):
        action = _CODED_ACTIONS[stored] if type(stored) is int else _unpack_action(*stored)
        if action.type not in entities[serial].kind.actions:
            raise ValueError(f"a plan of {player.name} has an action that its object cannot take")
        if entities[serial].is_core:
            plan.core_action = action
        else:
            plan.unit_actions[entities[serial].id] = action
    return plan


def _pack_action(action: Action) -> list[object]:
    target = action.target_id and bytes.fromhex(action.target_id.replace("-", ""))
    return [action.type, action.expected_cell or action.target, target]


def _unpack_action(action_type: str, cell: Any, target: bytes | None) -> Action:
    if action_type != "SHOOT":
        return Action(action_type, target=(cell[0], cell[1]))
    target_id = None if target is None else str(UUID(bytes=target))
    return Action(action_type, target_id=target_id, expected_cell=(cell[0], cell[1]))


def plans_in(world: World, record: TickRecord) -> PlansByPlayer:
    players = list(world.players.values())
    plans: PlansByPlayer = {}
    for number, source, packed in record.plans:
        player = players[number]
        plans.setdefault(player.name, {})[SOURCES[source]] = unpack_plan(player, packed)
    return plans


def missed_in(players: Sequence[str], record: TickRecord) -> dict[str, MissedTick]:
    """Who had no plan, and why. `players` are those who joined before the tick, in order."""
    planned = {number for number, _, _ in record.plans}
    missed = {name: UNKNOWN for number, name in enumerate(players) if number not in planned}
    for reason, detail, numbers in record.missed:
        missed |= {players[number]: MissedTick(reason, detail) for number in numbers}
    return missed


def merged_plan(by_source: dict[Source, Plan]) -> Plan:
    """The plan that is played for a player."""
    if len(by_source) == 1:
        return next(iter(by_source.values()))
    return overridden(by_source.get("AGENT") or Plan(), by_source.get("MANUAL") or Plan())


def advance(game: Game, record: TickRecord, plans: PlansByPlayer | None = None) -> None:
    """Play the recorded tick. A caller that has the record's plans saves unpacking them."""
    if record.tick != game.tick:
        raise ValueError(f"the log has tick {record.tick} where tick {game.tick} should be")
    plans = plans_in(world_of(game), record) if plans is None else plans
    merged = {name: merged_plan(by_source) for name, by_source in plans.items()}
    step_validated(game, merged, record.joins)


class CheckpointWriter:
    """Exhaust `steps` while the world does not change, then call `checkpoint`."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._state: list[bytes] = []
        self._compressed: list[bytes] = []

    def steps(self) -> Iterator[None]:
        compressor = zlib.compressobj(1)
        for row in state_rows(self._world):
            self._state.append(row)
            self._compressed.append(compressor.compress(_encode(row)))
            yield
        for row in event_rows(self._world):
            self._compressed.append(compressor.compress(_encode(row)))
            yield
        self._compressed.append(compressor.flush())

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self._world.tick, checksum_of(self._state), b"".join(self._compressed))


def checkpoint_rows(
    checkpoint: Checkpoint, most_bytes: int = _LARGEST_CHECKPOINT_BYTES
) -> Iterator[bytes]:
    """Expands a piece at a time, so that a bad row or an excess is refused where it begins."""
    inflater, compressed, size = zlib.decompressobj(), checkpoint.rows, 0
    unpacker = msgpack.Unpacker(
        max_buffer_size=_LARGEST_CHECKPOINT_BYTES, max_array_len=0, max_map_len=0
    )
    while piece := inflater.decompress(compressed, _INFLATE_BYTES):
        compressed, size = inflater.unconsumed_tail, size + len(piece)
        if size > most_bytes:
            raise TooLarge("its checkpoint expands to", most_bytes, "bytes")
        unpacker.feed(piece)
        for row in unpacker:
            if type(row) is not bytes or not row:
                raise ValueError(f"the checkpoint of tick {checkpoint.tick} has a damaged row")
            yield row


def load_checkpoint(world: World, checkpoint: Checkpoint) -> Iterator[None]:
    """Fill an empty world. Yields often, so that a caller can pause."""
    rows = list(checkpoint_rows(checkpoint))
    state, events = rows[: len(rows) // 2 + 1], rows[len(rows) // 2 + 1 :]
    if checksum_of(state) != checkpoint.checksum:
        raise ValueError(f"the checkpoint of tick {checkpoint.tick} does not fit its checksum")
    return restore(world, state, events)
