"""Standing orders in a served match."""

from asyncio import sleep

import pytest

from fogline.engine import Action, Order, Plan
from fogline.engine.rulesets import FRONTIER
from fogline.server import Replay
from fogline.server.match.records import pack_plan, unpack_plan
from tests.boards import hex_board, hex_scenario, move_to, piece, plan, uid
from tests.simulation import Simulation, simulated

PLAYERS = {"red": [piece(1, "WORKER", (0, -10))], "blue": []}


@pytest.mark.parametrize("checkpoint_ticks", [1, 100])
@simulated
async def test_an_order_goes_on_without_its_owner_and_across_a_restart(checkpoint_ticks, tmp_path):
    sim = await Simulation(checkpoint_ticks=checkpoint_ticks).boot()
    board = hex_scenario(PLAYERS, explored=[])
    red, _ = await sim.duel(scenario=board, rules="frontier", ticks=9, tick_seconds=1)
    red.submit(plan({1: move_to((0, 11))}))
    await sleep(0.5)
    red.hang_up()
    await sleep(2)
    await sim.restart()
    red = sim.connect("red")
    await sleep(0.1)
    [view] = red.views.values()
    assert (view.workers[0].position, view.workers[0].order) == ((0, -4), Order("MOVE_TO", (0, 11)))
    assert (3, -10) not in view.visible
    assert view.ground((3, -10)).base == "GRASSLAND"
    await sleep(20)
    assert red.views[8].workers[0].position == (0, 11)
    assert red.views[8].events[-1].event_type == "ROUTE_COMPLETED"

    (tmp_path / "replay").write_bytes(await sim.replay())
    replay = Replay(tmp_path / "replay")
    assert len(list(replay)) == 10
    assert replay.result.checksum == (await sim.result()).checksum


@simulated
async def test_the_welcome_gives_movement_points_and_the_costs_of_ground():
    sim = await Simulation().boot()
    red, _ = await sim.duel(scenario=hex_scenario(PLAYERS), rules="frontier")
    rules = red.messages[0]["rules"]
    assert (rules["grid"], rules["movement_points"]) == ("hex", 3)
    assert rules["bases"][:2] == [
        {"name": "GRASSLAND", "cost": 1},
        {"name": "MOUNTAIN", "cost": None},
    ]
    assert rules["features"][3] == {"name": "HILLS", "cost": 1}
    assert rules["action_fields"]["MOVE_TO"] == ["target"]


@pytest.mark.parametrize(
    "action",
    [
        Action("EXPLORE"),
        Action("MOVE_TO", target=(-(2**63), 0)),
        *(Action("MOVE", direction) for direction in FRONTIER.grid.directions),
    ],
)
def test_the_log_gives_back_an_action_as_it_was(action):
    red = hex_board(PLAYERS).players["red"]
    sent = Plan({uid(1): action}, Action("START_MOVE", action.direction or "UP"))
    assert unpack_plan(red, pack_plan(red, sent)) == sent
