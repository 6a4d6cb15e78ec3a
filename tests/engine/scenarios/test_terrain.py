import pytest

from fogline.engine.geometry.chunks import chunk_of, index_of
from fogline.engine.geometry.grid import HEX, ORIGIN, disc, ring
from fogline.engine.mapgen.landscape import radius_for
from fogline.engine.rulesets import FRONTIER
from fogline.engine.scenarios.schema import ScenarioError
from fogline.engine.terrain.ground import EMPTY, OBSTACLE, OUTSIDE, UNEXPLORED, code_of
from fogline.engine.world_setup import WorldSetup
from tests.boards import piece, play, world_of


def staged(*, at=ORIGIN, explored=None, **fields):
    red = {"objects": [piece(1, "CORE", at)], "explored": explored}
    return world_of({"rules": "frontier", "players": {"red": red}} | fields)


def cell(position, base, *features):
    return {"position": position, "base": base, "features": features}


def has_explored(world, position):
    chunk = world.players["red"].explored.get(chunk_of(position))
    return chunk is not None and chunk[index_of(position)] != UNEXPLORED


def test_named_cells_have_their_ground_and_the_rest_is_grassland_up_to_the_radius():
    terrain = [cell([1, 0], "plains", "hills", "FOREST"), cell([0, 1], "LAKE")]
    world = staged(map_radius=3, terrain=terrain, obstacles=[[2, 0]], resources=[[1, 0]])
    named = {(1, 0): code_of("PLAINS", ["FOREST", "HILLS"]), (0, 1): code_of("LAKE")}
    expected = dict.fromkeys(disc(HEX, 4), OUTSIDE) | dict.fromkeys(disc(HEX, 3), EMPTY)
    assert {c: world.terrain.ground(c) for c in expected} == expected | named | {(2, 0): OBSTACLE}
    assert world.terrain.has_resource((1, 0))


def test_a_seed_generates_the_cells_not_named():
    world = staged(seed="s", map_radius=30, terrain=[cell([0, 0], "SNOW")])
    match = WorldSetup(FRONTIER, "s", map_radius=30).new_world()
    differing = [c for c in disc(HEX, 31) if world.terrain.ground(c) != match.terrain.ground(c)]
    assert differing == [ORIGIN]


def test_the_default_radius_fits_the_players_and_all_that_is_named():
    assert staged().map_radius == radius_for(1)
    assert staged(at=(100, 100)).map_radius == staged(resources=[[0, -200]]).map_radius == 210


def test_a_player_has_explored_the_cells_listed():
    world = staged(map_radius=12, explored=[[9, 0]])
    assert [c for c in ring(HEX, 9) if has_explored(world, c)] == [(9, 0)]


def test_a_player_can_have_explored_the_whole_map():
    world = staged(map_radius=12, explored="all")
    assert tuple(c for c in disc(HEX, 13) if has_explored(world, c)) == disc(HEX, 12)


def test_nobody_spawns_across_the_water_from_the_beacon():
    strait = [cell([1, r], "OCEAN") for r in range(-60, 60)]
    world = staged(map_radius=60, terrain=strait, at=(10, 0))
    late = [world.admit(f"late{number}") for number in range(4)]
    play(world)
    assert all(player.core.position[0] < 1 for player in late)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"terrain": [cell([0, 0], "LAKE")]}, r"CORE stands in water \(LAKE\) at \[0, 0\]"),
        ({"at": (3, 3)}, r"CORE stands outside the map of radius 5 at \[3, 3\]"),
        ({"terrain": [cell([6, 0], "SNOW")]}, r"\[6, 0\] is outside.*\$\.terrain"),
        ({"obstacles": [[6, 0]]}, r"outside.*\$\.obstacles"),
        ({"resources": [[6, 0]]}, r"outside.*\$\.resources"),
        ({"beacon": {"position": [6, 0]}}, r"outside.*\$\.beacon"),
        ({"explored": [[6, 0]]}, r"outside.*\['red'\]\.explored"),
        ({"explored": "some"}, r"player 'red': .*'some'.*\.explored"),
        ({"explored": "all", "map_radius": 300}, r"270,901 cells.*limit is 250,000"),
        ({"map_radius": 0}, r">= 1.*map_radius"),
        ({"map_radius": 10**6}, r"<= 8192.*map_radius"),
        ({"terrain": [cell([1, 0], "LAVA")]}, r"'LAVA' is not one of GRASSLAND.*terrain\[0\]"),
        ({"terrain": [cell([1, 0], "SNOW", "ICE")]}, r"'ICE' is not one of FOREST"),
        ({"terrain": [cell([1, 0], "SNOW", "HILLS", "hills")]}, r"feature is named twice"),
        ({"terrain": [cell([1, 0], "OCEAN", "HILLS")]}, r"OCEAN is impassable.*no features"),
        ({"terrain": [cell([1, 0], "SNOW")] * 2}, r"\[1, 0\] is named twice.*terrain\[1\]"),
        ({"terrain": [cell([1, 0], "SNOW")], "obstacles": [[1, 0]]}, r"other `terrain`"),
        ({"terrain": [cell([1, 0], "LAKE")], "resources": [[1, 0]]}, r"water.*and a resource"),
    ],
)
def test_an_impossible_map_is_refused_with_the_cause_and_the_place(fields, message):
    with pytest.raises(ScenarioError, match=message):
        staged(**{"map_radius": 5} | fields)


@pytest.mark.parametrize(
    ("key", "value"), [("map_radius", 5), ("terrain", []), ("explored", "all")]
)
def test_an_endless_map_refuses_the_keys_of_a_bounded_one(key, value):
    with pytest.raises(ScenarioError, match=rf"classic rules have an endless one.*\.{key}`"):
        staged(rules="classic", **{key: value})
