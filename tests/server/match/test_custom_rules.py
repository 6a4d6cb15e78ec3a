from asyncio import sleep

import msgspec
import pytest

from fogline.engine.custom_rules import rules_from
from fogline.engine.rulesets import RULESETS
from fogline.protocol import connect
from fogline.protocol.codec import pack
from fogline.protocol.server_messages import rules_as_data, rules_from_data
from fogline.server import Replay
from fogline.server.errors import ApiError
from fogline.server.match.settings import NewerSettings, load_settings
from fogline.server.match.settings_request import read_settings
from tests.boards import act, plan
from tests.live import running
from tests.simulation import DUEL, Simulation, simulated

LONG_SHOTS = {"name": "long_shots", "shot_range": 4, "kinds": {"WORKER": {"cost": 3}}}


@simulated
async def test_a_match_keeps_its_rules_through_a_crash_and_in_its_replay(tmp_path):
    sim = await Simulation().boot()
    await sim.duel(rules=LONG_SHOTS, ticks=4)
    await sleep(1.5)
    await sim.restart()
    red = sim.connect("red")
    await sleep(0.1)
    red.submit(plan(core=act("SPAWN", unit_type="WORKER")))
    await sleep(10)
    assert red.views[2].resources - red.views[3].resources == 3
    (tmp_path / "match.fogline").write_bytes(await sim.replay())
    replay = Replay(tmp_path / "match.fogline")
    assert [moment.view("red").rules for moment in replay] == [rules_from(LONG_SHOTS)] * 5


async def test_the_client_has_the_prices_and_the_range():
    async with running() as live:
        match = await live.duel(rules=LONG_SHOTS)
        async with connect(match.url(), match.tokens["red"]) as seat:
            rules = (await anext(seat)).rules
        settings = (await match.summary())["settings"]
    assert (rules.price("WORKER", 1), rules.shot_range) == (3, 4)
    assert settings["rules"] == "long_shots"
    assert rules_from(settings["custom_rules"]) == rules


@pytest.mark.parametrize("spec", [*RULESETS, {"base": "modern", "map": {"radius": 30}}], ids=str)
def test_a_welcome_gives_back_the_rules(spec):
    rules = rules_from(spec)
    assert rules_from_data(msgspec.msgpack.decode(pack(rules_as_data(rules)))) == rules


def test_shipped_rules_are_stored_by_name_even_when_given_as_a_mapping():
    stored = msgspec.to_builtins(read_settings({"rules": {"name": "modern", "base": "modern"}}))
    assert stored["rules"] == "modern"
    assert "custom_rules" not in stored


def test_stored_rules_with_an_unknown_key_are_newer():
    stored = msgspec.to_builtins(read_settings({"rules": LONG_SHOTS}))
    stored["custom_rules"]["gravity"] = 1
    with pytest.raises(NewerSettings, match="gravity"):
        load_settings(stored).setup(1)


def test_stored_rules_cannot_pass_for_a_shipped_ruleset():
    stored = msgspec.to_builtins(read_settings({"rules": LONG_SHOTS})) | {"rules": "classic"}
    with pytest.raises(ValueError, match="custom rules go by the name 'classic'"):
        load_settings(stored).setup(1)


@pytest.mark.parametrize("own", [None, "classic", "long_shots", LONG_SHOTS], ids=str)
def test_a_scenario_may_be_for_the_rules_or_their_base(own):
    settings = read_settings({"rules": LONG_SHOTS, "scenario": DUEL | {"rules": own}})
    assert settings.ruleset() == rules_from(LONG_SHOTS)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"rules": {"shield": -1}}, "`rules`: `shield` must be"),
        ({"rules": "mine.toml"}, "as a mapping"),
        ({"rules": LONG_SHOTS, "scenario": DUEL | {"rules": "modern"}}, "for the rules 'modern'"),
        ({"rules": "classic", "scenario": DUEL | {"rules": LONG_SHOTS}}, "rules of its own"),
        ({"rules": "contest", "max_players": 5}, "`max_players`: .* at most 4 players, not 5"),
        ({"rules": "contest", "map_radius": 30}, "`map.radius` in a rules file"),
    ],
)
def test_a_mistake_is_refused(settings, cause):
    with pytest.raises(ApiError, match=cause):
        read_settings(settings)


@simulated
async def test_a_walled_map_seats_no_fifth_player():
    sim = await Simulation().boot()
    await sim.create("red", "blue", "green", "gold", rules="contest")
    with pytest.raises(ApiError, match="4"):
        await sim.register("grey")
