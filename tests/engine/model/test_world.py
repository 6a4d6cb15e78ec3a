from fogline.engine.views.fog import ViewBuilder
from tests.boards import board


def test_a_stand_in_has_the_view_of_a_player_who_just_joined_but_does_not_join():
    world = board({}, tick=7)
    view = ViewBuilder(world).view(world.player_or_stand_in("late"))
    assert (view.respawn_at_tick, world.players) == (7, {})
    player = world.admit("late")
    assert world.player_or_stand_in("late") is player
    assert ViewBuilder(world).view(player) == view
