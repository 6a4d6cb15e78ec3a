from fogline.engine.rulesets import CLASSIC, MODERN
from fogline.protocol.server_messages import rules_as_data
from tests.protocol.reader import plain


def test_the_modern_welcome_has_prices_storage_shots_and_optional_fields():
    data = plain(rules_as_data(MODERN))
    assert data["pricing"] == {"from_units": 20, "step_units": 5, "rise_percent": 30}
    assert data["storage"] == {"least": 10, "per_unit": 5}
    assert (len(data["shot_directions"]), data["objects_block_shots"]) == (8, False)
    assert (data["optional_fields"], data["refill_ticks"]) == (["target_id"], 4)


def test_a_welcome_leaves_out_what_its_rules_lack():
    classic, modern = rules_as_data(CLASSIC).keys(), rules_as_data(MODERN).keys()
    assert classic ^ modern == {"upkeep_tier_units", "pricing", "storage", "refill_ticks"}
