from functools import partial

from fogline.engine.model.standings import standings
from fogline.engine.views.fog import ViewBuilder
from fogline.protocol.client_messages import Look
from fogline.server.hosting.spectator_feed import SpectatorFeed, Subscription
from fogline.server.limits import Limits
from tests.boards import board, piece, play
from tests.protocol.diffs.test_spectator import Recorder


def show(feed, world):
    news = feed.start_tick(ViewBuilder(world))
    feed.history.add_tick(world.tick, news, partial(standings, world))


def come_late(ticks, has_standings):
    world, feed = board({"red": [piece(1, "CORE", (3, 4))]}), SpectatorFeed(lambda: 0)
    first = world.tick
    for _ in range(ticks):
        show(feed, world)
        play(world, {})
    show(feed, world)
    late = Subscription(Recorder(True), has_standings=has_standings)
    late.apply_look(Look(follow="red", recap=True), Limits(), lambda _: True)
    feed.add(late)
    return first, *late.connection.frames


def test_a_recap_spreads_a_bounded_number_of_samples_over_the_match():
    first, recap, _ = come_late(300, has_standings=True)
    assert recap["since_tick"] == first
    assert [sample["tick"] - first for sample in recap["scores"]] == list(range(0, 301, 8))


def test_hidden_standings_reach_neither_the_recap_nor_the_followed_row():
    _, recap, frame = come_late(3, has_standings=False)
    assert recap["scores"] == []
    assert frame["followed"] == {"name": "red", "core": [3, 4], "standing": None}
