import msgspec
import pytest

from fogline.server.errors import ApiError
from fogline.server.match.settings import Settings, read_settings
from tests.boards import piece, scenario


def small_scenario(**fields):
    return scenario({"red": [piece(1, "CORE", (0, 0))]}, rules="frontier", **fields)


@pytest.mark.parametrize("data", [{"rules": "frontier"}, {"scenario": small_scenario()}])
def test_the_map_radius_setting_sizes_the_world(data):
    assert read_settings(data | {"map_radius": 33}).setup().new_world(["red"]).map_radius == 33


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"map_radius": 40}, "map_radius needs a bounded map, and the classic rules"),
        ({"rules": "frontier", "map_radius": 19}, ">= 20.*map_radius"),
        ({"rules": "frontier", "map_radius": 8193}, "<= 8192.*map_radius"),
        ({"scenario": small_scenario(map_radius=5), "map_radius": 40}, "40 differs.*scenario's 5"),
    ],
)
def test_a_map_radius_that_cannot_apply_is_refused_by_name(data, message):
    with pytest.raises(ApiError, match=message):
        read_settings(data)


def test_settings_stored_without_a_map_radius_still_open():
    settings = read_settings({})
    stored = msgspec.to_builtins(settings)
    del stored["map_radius"]
    assert msgspec.convert(stored, Settings) == settings


def test_a_scenarios_map_survives_being_stored():
    data = small_scenario(map_radius=5, terrain=[{"position": [1, 0], "features": ["HILLS"]}])
    data["players"]["red"]["explored"] = "all"
    settings = read_settings({"scenario": data})
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(settings), type=Settings) == settings
