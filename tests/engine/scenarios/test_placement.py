import pytest

from fogline.engine.scenarios.schema import ScenarioError
from tests.boards import board, piece, uid, world_of

CORE = piece(1, "CORE", (0, 0))


def migrating(direction, progress):
    return piece(3, "CORE", (5, 5), migration={"direction": direction, "progress": progress})


@pytest.mark.parametrize(
    ("objects", "cause"),
    [
        ([piece(n, "WORKER", (5, 5)) for n in (3, 4, 5)], "three objects share the cell [5, 5]"),
        ([piece(3, "WORKER", (0, 0))], "two players share the cell [0, 0]"),
        ([piece(3, "WORKER", (1, 0))], "obstacle at [1, 0]"),
        ([piece(3, "CORE", (2, 0))], "resource at [2, 0]"),
        ([piece(3, "CORE", (5, 5)), piece(4, "CORE", (6, 6))], "second Core"),
        ([piece(1, "WORKER", (5, 5))], "used twice"),
        ([piece(0, "WORKER", (5, 5))], "not the nil one"),
        ([piece(3, "WORKER", (5, 5), id="w1")], "'w1' must be a UUID"),
        ([piece(3, "TANK", (5, 5))], "'TANK' is not one of"),
        ([piece(3, "WORKER", (5, 5), hp=0)], "1 to 2 hp"),
        ([piece(3, "WORKER", (5, 5), hp=3)], "1 to 2 hp"),
        ([piece(3, "WORKER", (5, 5), cargo=3)], "at most 2"),
        ([piece(3, "RANGER", (5, 5), cargo=1)], "at most 0"),
        ([piece(3, "WORKER", (5, 5), shield=1)], "only a Core"),
        ([migrating("NORTH", 1)], "'NORTH' is not one of"),
        ([migrating("UP", 4)], "progress is 1 to 3"),
    ],
)
def test_an_impossible_object_is_refused_with_the_cause_and_the_place(objects, cause):
    with pytest.raises(ScenarioError) as caught:
        board({"red": [CORE], "blue": objects}, obstacles=[[1, 0]], resources=[[2, 0]])
    assert cause in str(caught.value)
    assert f"$.players['blue'].objects[{len(objects) - 1}]" in str(caught.value)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"players": {"red": {"objects": []}}}, r"no Core.*'red'"),
        ({"players": {"red": {"objects": [CORE | {"shield": 6}]}}}, r"exceeds 5.*'red'"),
        ({"obstacles": [[4, 4]], "resources": [[4, 4]]}, r"\[4, 4\] is an obstacle and a resource"),
        ({"beacon": {"carrier_id": uid(9)}}, r"no object has the id.*\$\.beacon"),
        ({"beacon": {"carrier_id": uid(1), "position": [3, 3]}}, r"not where its carrier is"),
    ],
)
def test_an_impossible_position_is_refused(fields, message):
    with pytest.raises(ScenarioError, match=message):
        world_of({"players": {"red": {"objects": [CORE]}}} | fields)
