import random

import pytest

from fogline.engine import Scores
from fogline.engine.model.pieces import Order
from fogline.engine.rulesets import FRONTIER
from fogline.engine.views.fog import ViewBuilder
from fogline.protocol.codec import pack
from fogline.protocol.diffs.objects import WORDS
from fogline.protocol.diffs.player import ViewDecoder, ViewEncoder
from fogline.server.match.settings_request import read_settings
from tests.boards import (
    act,
    board,
    crowded_world,
    ground,
    hex_board,
    piece,
    plan,
    play,
    random_plans,
    scenario,
    under_every_ruleset,
)
from tests.protocol.reader import Objects, binary, by_id, parse, plain


def views_of_a_game(seed, rules):
    """One player's views, from a random tick on."""
    rng = random.Random(seed)
    world = crowded_world(rng, rules)
    views = [play(world, random_plans(rng, world))["red"] for _ in range(25)]
    return views[rng.randrange(5) :]


@under_every_ruleset
@pytest.mark.parametrize("seed", range(20))
def test_the_client_rebuilds_every_view_from_a_snapshot_and_diffs(seed, rules):
    encoder, decoder = ViewEncoder(), ViewDecoder(rules, WORDS)
    for view in views_of_a_game(seed, rules):
        rebuilt = decoder.view(parse(pack(encoder.frame(view, 0)), text=False))
        assert rebuilt == view
        assert rebuilt.as_state() == view.as_state()


@under_every_ruleset
def test_views_are_rebuilt_when_the_ticks_go_back(rules):
    encoder, decoder = ViewEncoder(), ViewDecoder(rules, WORDS)
    for view in views_of_a_game(0, rules) * 2:
        assert decoder.view(parse(pack(encoder.frame(view, 0)), text=False)) == view


@under_every_ruleset
@pytest.mark.parametrize("text", [False, True])
@pytest.mark.parametrize("seed", range(20, 30))
def test_the_documented_layout_carries_every_view(seed, text, rules):
    encoder, objects, latest = ViewEncoder(), Objects(WORDS), {}
    for view in views_of_a_game(seed, rules):
        frame = parse(pack(encoder.frame(view, 0), text), text)
        assert frame["type"] == ("diff" if latest else "snapshot")
        latest |= frame
        assert objects.apply(frame, frame["tick"]) == plain(view.events)
        assert by_id(objects.by_handle.values()) == by_id(view.objects)
        assert (latest["resources"], latest["beacon"]) == (view.resources, plain(view.beacon))
        assert latest.get("respawn_at_tick") == view.respawn_at_tick
        assert latest["scores"] == plain(view.scores)


def test_a_tick_in_which_nothing_happens_has_an_empty_diff():
    world, encoder = board({"red": [piece(1, "WORKER", (0, 0))]}), ViewEncoder()
    encoder.frame(play(world)["red"], 5)
    assert encoder.frame(play(world)["red"], 5) == {"type": "diff", "tick": 3, "left_ms": 5}


@pytest.mark.parametrize(("ticks", "last_tick"), [(10, 24), (0, None)])
def test_a_client_learns_the_last_tick_and_its_own_scores(ticks, last_tick):
    fleet = [piece(1, "CORE", (0, 2)), piece(2, "WORKER", (0, 2), cargo=1)]
    settings = read_settings({"ticks": ticks, "scenario": scenario({"red": fleet}, tick=15)})
    world = settings.setup().new_world()
    encoder, decoder = ViewEncoder(), ViewDecoder(world.rules, WORDS)
    told = []
    for actions in {}, {2: act("DEPOSIT")}, {}:
        frame = parse(pack(encoder.frame(play(world, {"red": plan(actions)})["red"], 0)), False)
        view = decoder.view(frame)
        told.append((view.last_tick, view.scores, "scores" in frame))
    assert told == [
        (last_tick, Scores(), True),
        (last_tick, Scores(deposited=1), True),
        (last_tick, Scores(deposited=1), False),
    ]


def disturb_the_unseen(rng, world, view):
    """Change hidden objects, hidden fields of objects in sight, and add hidden objects."""
    red = world.players["red"]
    x, y = world.beacon_position
    cells = [(x + dx, y + dy) for dx in range(-12, 13) for dy in range(-12, 13)]
    hidden = [c for c in cells if c not in view.visible and c not in world.occupants]
    rng.shuffle(hidden)
    for entity in list(world.entities.values()):
        if entity.owner is red:
            continue
        entity.cargo, entity.owner.resources, entity.owner.events = 2, rng.randrange(99), []
        entity.order = Order("MOVE_TO", hidden[0])
        if entity.position not in view.visible and entity is not world.beacon_carrier:
            entity.hp = 1
            if entity.is_core or rng.random() < 0.5:
                world.relocate(entity, hidden.pop())
            else:
                world.remove(entity)
    stranger = world.admit("stranger")
    for kind in ("CORE", *["RANGER"] * 30):
        world.create(stranger, kind, hidden.pop())
    if world.beacon_position not in view.visible:
        world.beacon_rests_at, world.beacon_carrier = world.beacon_position, None


@under_every_ruleset
@pytest.mark.parametrize("seed", range(20))
def test_changing_what_a_player_cannot_see_leaves_its_frames_byte_identical(seed, rules):
    def frames(disturbed):
        rng, encoder = random.Random(seed), ViewEncoder()
        world = crowded_world(rng, rules)
        for _ in range(rng.randint(1, 6)):
            encoder.frame(ViewBuilder(world).view(world.players["red"]), 0)
            view = play(world, random_plans(rng, world))["red"]
        if disturbed:
            disturb_the_unseen(rng, world, view)
        view = ViewBuilder(world).view(world.players["red"])
        return pack(encoder.frame(view, 0)), pack(ViewEncoder().frame(view, 0))

    assert frames(disturbed=True) == frames(disturbed=False)


def test_sight_has_two_bits_for_each_offset_in_order_of_x_and_then_y():
    world = board({"red": [piece(1, "WORKER", (0, 0))]}, obstacles=[[-2, 0]], resources=[[3, 0]])
    _, (_, worker) = parse(pack(ViewEncoder().frame(play(world)["red"], 0)), False)["objects"]
    assert worker["sight"] == bytes([0x13, 0, 0, 0, 0, 0, 0x02])


def views_of_a_walk():
    world = hex_board({"red": [piece(1, "WORKER", (0, 0))]}, explored=[])
    return [play(world, {"red": plan({1: act("MOVE", direction="DOWN")})})["red"] for _ in range(4)]


def test_a_diff_carries_only_the_ground_that_is_new():
    first, second, *_ = views_of_a_walk()
    encoder = ViewEncoder()
    encoder.frame(first, 0)
    diff = encoder.frame(second, 0)
    assert "explored" not in diff
    assert diff["terrain"] == [(q, r, 0) for q, r in sorted(second.visible - first.visible)]


def test_a_diff_after_a_gap_brings_the_ground_of_the_missed_ticks():
    first, *_, last = views_of_a_walk()
    encoder, decoder = ViewEncoder(), ViewDecoder(FRONTIER, WORDS)
    decoder.view(parse(pack(encoder.frame(first, 0)), text=False))
    assert decoder.view(parse(pack(encoder.frame(last, 0)), text=False)) == last


@pytest.mark.parametrize("text", [False, True])
def test_a_snapshot_has_a_byte_for_each_explored_cell_as_documented(text):
    terrain = [ground((9, -2), "TUNDRA", "FOREST", "HILLS")]
    world = hex_board({"red": [piece(1, "CORE", (0, 0))]}, explored=[[9, -2]], terrain=terrain)
    snapshot = parse(pack(ViewEncoder().frame(play(world)["red"], 0), text), text)
    [codes] = [binary(codes) for *key, codes in snapshot["explored"] if key == [0, -1]]
    assert (codes[30 * 32 + 9], codes[30 * 32 + 10], snapshot["map_radius"]) == (0x95, 14, 20)
