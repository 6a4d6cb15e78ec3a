import random

import pytest

from fogline.engine.model.plan_validation import check_plan
from fogline.server.match.records import pack_plan, unpack_plan
from tests.boards import crowded_world, random_plans, under_every_ruleset


@under_every_ruleset
@pytest.mark.parametrize("seed", range(10))
def test_a_packed_plan_reads_back_the_same(seed, rules):
    rng = random.Random(seed)
    world = crowded_world(rng, rules)
    for name, body in random_plans(rng, world).items():
        player = world.players[name]
        plan = check_plan(rules, player, body, tick=1)
        assert unpack_plan(player, pack_plan(player, plan)) == plan
