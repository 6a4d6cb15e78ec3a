from fogline.engine import Event
from fogline.engine.geometry.grid import SQUARE, disc
from fogline.engine.rulesets import CLASSIC
from fogline.engine.world_setup import WorldSetup
from tests.boards import act, board, piece, plan, play


def test_a_destroyed_player_restarts_at_the_end_of_the_twentieth_tick_after():
    red = [piece(1, "CORE", (0, 0), hp=1, shield=0)]
    world = board({"red": red, "blue": [piece(2, "VANGUARD", (1, 0))]}, tick=7)
    play(world, {"blue": plan({2: act("SWEEP", direction="LEFT")})})
    assert [play(world)["red"].respawn_at_tick for _ in range(8, 27)] == [27] * 19
    views = play(world)
    view, core = views["red"], views["red"].core
    values = {"resources": 20, "workers": 1}
    assert view.events == (Event(27, "CORE_RESPAWNED", None, None, core.id, core.position, values),)
    assert [(unit.type, unit.position) for unit in view.units] == [("WORKER", core.position)]
    assert (view.respawn_at_tick, view.resources, core.hp, core.shield) == (None, 20, 5, 5)
    assert 20 <= SQUARE.distance(core.position, views["blue"].core.position) <= 30


def test_a_late_joiner_gets_its_core_at_the_end_of_the_next_tick():
    world = WorldSetup(CLASSIC, "seed").new_world(["red"])
    play(world)
    late = world.admit("blue")
    assert (late.core, late.respawn_at_tick) == (None, 2)
    assert [event.event_type for event in play(world)["blue"].events] == ["CORE_RESPAWNED"]


def test_a_respawn_that_finds_no_place_is_tried_again_each_tick():
    rock = [list(cell) for cell in disc(SQUARE, 31) if cell != (0, 0)]
    world = board({"red": [piece(1, "CORE", (0, 0))]}, obstacles=rock)
    world.admit("blue")
    for tick in (1, 2):
        view = play(world)["blue"]
        assert view.events == (Event(tick, "RESPAWN_DELAYED", "NO_LEGAL_SPAWN"),)
        assert view.respawn_at_tick == tick + 1
    world.relocate(world.players["red"].core, (200, 0))
    assert play(world)["blue"].core
