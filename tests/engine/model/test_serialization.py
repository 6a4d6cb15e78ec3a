import random

import msgspec
import pytest

from fogline.engine.model.pieces import Order
from fogline.engine.model.serialization import (
    NewerStateFormat,
    checksum,
    event_rows,
    restore,
    state_rows,
)
from fogline.engine.scenarios.schema import scenario_from
from fogline.engine.views.fog import ViewBuilder
from fogline.engine.world_setup import WorldSetup
from tests.boards import (
    board,
    crowded_scenario,
    hex_board,
    piece,
    play,
    random_plans,
    uid,
    under_every_ruleset,
)


@under_every_ruleset
@pytest.mark.parametrize("seed", range(6))
def test_a_restored_world_continues_as_the_original_does(seed, rules):
    rng = random.Random(seed)
    setup = WorldSetup.of_scenario(scenario_from(crowded_scenario(rng, rules)))
    world = setup.new_world()
    for _ in range(seed + 1):
        play(world, random_plans(rng, world))
    world.admit("late")
    twin = setup.empty_world()
    list(restore(twin, list(state_rows(world)), list(event_rows(world))))
    assert list(map(ViewBuilder(twin).view, twin.players.values())) == list(
        map(ViewBuilder(world).view, world.players.values())
    )
    for _ in range(22):
        plans = random_plans(rng, world)
        assert play(twin, plans) == play(world, plans)
        assert checksum(twin) == checksum(world)


def test_a_checkpoint_in_an_unknown_format_is_refused_as_newer():
    header = msgspec.msgpack.encode([2, "laid out in some new way"])
    with pytest.raises(NewerStateFormat, match="format 2 needs a newer Fogline"):
        list(restore(board({}), [header], []))


def test_the_checksum_tells_apart_worlds_that_differ_in_one_thing():
    def of(core=(), worker=(), **fields):
        objects = [piece(1, "CORE", (0, 0)) | dict(core), piece(2, "WORKER", (0, 1)) | dict(worker)]
        return checksum(board({"red": objects}, **fields))

    checksums = [
        of(),
        of(tick=2),
        of(beacon={"position": [0, 1]}),
        of(beacon={"carrier_id": uid(1)}),
        of(core={"shield": 4}),
        of(core={"migration": {"direction": "UP", "progress": 1}}),
        *(of(worker=change) for change in [{"hp": 1}, {"cargo": 1}, {"type": "RANGER"}]),
        of(worker={"position": [1, 1]}),
    ]
    assert len(set(checksums)) == len(checksums)


def test_the_checksum_covers_orders_waits_and_what_is_explored():
    def of(explored=(), **fields):
        world = hex_board({"red": [piece(1, "WORKER", (0, 0))]}, explored=list(explored))
        for name, value in fields.items():
            setattr(world.entities[uid(1)], name, value)
        return checksum(world)

    checksums = [
        of(),
        of(explored=[[9, 0]]),
        of(order=Order("EXPLORE")),
        of(order=Order("EXPLORE", (1, 0))),
        of(order=Order("MOVE_TO", (1, 0))),
        of(order=Order("EXPLORE"), contests=1),
        of(order=Order("EXPLORE"), waits_through_tick=2),
    ]
    assert len(set(checksums)) == len(checksums)
