import msgspec
import pytest

from fogline.server.errors import ApiError
from fogline.server.match.settings import NewerSettings, Settings, load_settings
from fogline.server.match.settings_request import read_settings
from tests.boards import piece, scenario


def small_scenario(**fields):
    return scenario({"red": [piece(1, "CORE", (0, 0))]}, rules="frontier", **fields)


@pytest.mark.parametrize("data", [{"rules": "frontier"}, {"scenario": small_scenario()}])
def test_the_map_radius_setting_sizes_the_world(data):
    assert read_settings(data | {"map_radius": 33}).setup().new_world(["red"]).map_radius == 33


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"map_radius": 40}, "`map_radius` needs a bounded map, and the classic rules"),
        ({"rules": "frontier", "map_radius": 19}, "`map_radius`.* from 20 to 8,192, not 19"),
        ({"rules": "frontier", "map_radius": 8193}, "`map_radius`.* from 20 to 8,192"),
        ({"scenario": small_scenario(map_radius=5), "map_radius": 40}, "40 differs.*scenario's 5"),
    ],
)
def test_a_map_radius_that_cannot_apply_is_refused_by_name(data, message):
    with pytest.raises(ApiError, match=message):
        read_settings(data)


def test_settings_stored_without_a_map_radius_still_open():
    settings = read_settings({})
    stored = msgspec.to_builtins(settings)
    assert "map_radius" not in stored
    assert msgspec.convert(stored, Settings) == settings


def test_a_scenarios_map_survives_being_stored():
    data = small_scenario(map_radius=5, terrain=[{"position": [1, 0], "features": ["HILLS"]}])
    data["players"]["red"]["explored"] = "all"
    settings = read_settings({"scenario": data})
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(settings), type=Settings) == settings


def stored_form(**request):
    return msgspec.msgpack.decode(msgspec.msgpack.encode(read_settings(request)))


def test_a_later_setting_is_stored_only_when_it_is_used():
    assert set(stored_form(rules="frontier", map_radius=30)) == {
        *("rules", "seed", "scenario", "ticks", "tick_seconds", "pacing", "absent_seconds"),
        *("grace_seconds", "min_players", "max_players", "starting_units", "map_radius", "open"),
        *("spectator_delay", "keep_ticks"),
    }
    assert load_settings(stored_form()).public_standings is True
    assert load_settings(stored_form(public_standings=False)).public_standings is False


@pytest.mark.parametrize(
    ("later", "named"),
    [
        ({"teams": 2}, "teams"),
        ({"rules": {"base": "modern"}, "rules_format": 2}, "rules_format"),
        ({"pacing": "chess_clock"}, "chess_clock"),
        ({"scenario": {"players": {}, "weather": "rain"}}, "weather"),
        ({"scenario": {"players": [], "version": 2}}, "format 2"),
    ],
)
def test_settings_of_a_later_release_are_newer(later, named):
    with pytest.raises(NewerSettings, match=named):
        load_settings(stored_form() | later)


def test_damaged_settings_are_not_newer():
    with pytest.raises(msgspec.ValidationError):
        load_settings(stored_form() | {"ticks": "many"})


@pytest.mark.parametrize("old", [{"tick_seconds": 1e-4}, {"spectator_delay": 10**5}, {"seed": ""}])
def test_the_bounds_on_requests_do_not_apply_to_stored_settings(old):
    with pytest.raises(ApiError):
        read_settings(old)
    assert msgspec.to_builtins(load_settings(stored_form() | old)).items() >= old.items()


def test_settings_take_any_case_of_the_rules_and_a_decimal_point():
    typed = read_settings({"rules": "CONTEST", "seed": 7.0, "ticks": 5.0, "max_players": 2.0})
    assert typed == read_settings({"rules": "contest", "seed": 7, "ticks": 5, "max_players": 2})


SMALL_MAP = {"rules": {"base": "contest", "map": {"radius": 8, "start_distance": 5}}}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (SMALL_MAP | {"starting_units": 80}, "`starting_units` is 80, but"),
        (SMALL_MAP | {"starting_units": 70, "seed": 1}, "`starting_units` is 70, but"),
        ({"rules": "frontier", "map_radius": 20, "min_players": 8, "seed": 1}, "of 8 players"),
    ],
)
def test_a_start_that_does_not_fit_is_refused(data, cause):
    with pytest.raises(ApiError) as caught:
        read_settings(data)
    assert caught.value.code == "INVALID_SETTINGS"
    assert cause in caught.value.message


def test_a_stored_match_that_began_short_of_units_still_begins():
    stored = msgspec.to_builtins(read_settings(SMALL_MAP | {"seed": 1})) | {"starting_units": 80}
    world = load_settings(stored).setup().new_world(["red"])
    assert 50 < len(world.players["red"].units) < 80
