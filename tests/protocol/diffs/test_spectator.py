import random
import tracemalloc
from collections import defaultdict
from itertools import product

import pytest

from fogline.engine.rulesets import CLASSIC
from fogline.engine.terrain.ground import GROUNDS
from fogline.engine.views.fog import ViewBuilder
from fogline.engine.views.spectator_view import SpectatorView
from fogline.protocol.diffs.objects import WORDS
from fogline.protocol.diffs.spectator import SceneDecoder, chunks_in
from fogline.server.connection import ClientConnection
from fogline.server.hosting.spectator_feed import SpectatorFeed, Subscription
from tests.boards import board, crowded_world, piece, play, random_plans
from tests.protocol.reader import Objects, binary, by_id, parse, plain

EVERYWHERE = chunks_in((-128, -128, 127, 127))


class Recorder(ClientConnection):
    close = mark_authenticated = count_bad_message = None

    def __init__(self, text):
        self.text, self.frames = text, []

    def send(self, payload, is_snapshot=False):
        self.frames.append(parse(payload, self.text))


def admit(feed, text=False, chunks=EVERYWHERE):
    watcher = Subscription(Recorder(text), chunks)
    feed.add(watcher)
    return watcher.connection.frames


def watched_game(seed, text):
    """The world and the frame of each tick, for one who comes later than another spectator."""
    rng = random.Random(seed)
    world, feed = crowded_world(rng), SpectatorFeed(lambda: 0)
    admit(feed)
    frames, arrival = None, rng.randrange(6)
    for tick in range(15):
        feed.start_tick(ViewBuilder(world))
        list(feed.publish())
        if tick == arrival:
            frames = admit(feed, text)
        if tick >= arrival:
            yield world, frames.pop()
        play(world, random_plans(rng, world))


def near_entities(world):
    return [e for e in world.entities.values() if all(-128 <= n < 128 for n in e.position)]


@pytest.mark.parametrize("seed", range(10))
def test_a_scene_from_a_snapshot_and_diffs_is_the_world(seed):
    def facts(o):
        return o.position, o.hp, o.cargo, o.shield, o.migration

    decoder = SceneDecoder(CLASSIC, WORDS)
    for world, frame in watched_game(seed, text=False):
        scene = decoder.scene(frame)
        assert (scene.tick, scene.beacon.position) == (world.tick, world.beacon_position)
        assert sorted((o.id, o.owner, o.type, facts(o)) for o in scene.objects) == sorted(
            (e.id, e.owner.name, e.kind.name, facts(e)) for e in near_entities(world)
        )
        x, y = world.beacon_position
        for cell in filter(scene.ground, product(range(x - 6, x + 7), range(y - 6, y + 7))):
            assert scene.ground(cell) == GROUNDS[world.terrain.ground(cell)]
            assert (cell in scene.resource_cells) == world.terrain.has_resource(cell)
        assert all(scene.ground(o.position) for o in scene.objects)


@pytest.mark.parametrize("text", [False, True])
@pytest.mark.parametrize("seed", range(10, 15))
def test_the_documented_layout_carries_every_chunk(seed, text):
    chunks, ground = defaultdict(lambda: Objects(WORDS)), {}
    for world, frame in watched_game(seed, text):
        events, panorama = {}, SpectatorView(ViewBuilder(world))
        for part in frame["chunks"]:
            key = tuple(part["chunk"])
            events[key] = chunks[key].apply(part, frame["tick"])
            ground[key] = binary(part.get("ground", ground.get(key)))
        for key in EVERYWHERE:
            truth = panorama.chunk(key)
            assert by_id(chunks[key].by_handle.values()) == by_id(truth.pieces)
            assert (events.get(key, []), ground.get(key)) == (plain(truth.events), truth.ground)


def test_looking_generates_no_terrain():
    world, feed = board({"red": [piece(1, "CORE", (0, 0))]}, obstacles=[]), SpectatorFeed(lambda: 0)
    feed.start_tick(ViewBuilder(world))
    far = chunks_in((5000, 5000, 5100, 5100))
    assert admit(feed, chunks=far)[0]["chunks"] == []
    assert not any(map(world.terrain.chunk_if_made, far))


def test_the_ground_under_an_object_is_shown_even_if_the_cache_has_lost_it(monkeypatch):
    world, feed = board({"red": [piece(1, "CORE", (0, 0))]}), SpectatorFeed(lambda: 0)
    monkeypatch.setattr(world.terrain, "_chunks", {})
    feed.start_tick(ViewBuilder(world))
    [part] = [part for part in admit(feed)[0]["chunks"] if "objects" in part]
    assert part["ground"] == bytes(1024)


def test_looking_around_within_one_tick_keeps_no_memory():
    world, feed = board({"red": [piece(1, "CORE", (0, 0))]}), SpectatorFeed(lambda: 0)
    feed.start_tick(ViewBuilder(world))
    watcher = Subscription(Recorder(False))
    feed.add(watcher)
    tracemalloc.start()
    try:
        for x in range(0, 100 * 256, 256):
            watcher.chunks = chunks_in((x, 0, x + 255, 255))
            feed.resend(watcher)
            watcher.connection.frames.clear()
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert kept < 100_000


def test_terrain_made_between_two_looks_reaches_both_spectators():
    world, feed = board({"red": [piece(1, "CORE", (0, 0))]}), SpectatorFeed(lambda: 0)
    feed.start_tick(ViewBuilder(world))
    early = admit(feed, chunks=((9, 9),))
    world.terrain.chunk((9, 9))
    late = admit(feed, chunks=((9, 9),))
    play(world, {})
    feed.start_tick(ViewBuilder(world))
    list(feed.publish())
    for frames in (early, late):
        assert [part["ground"] for frame in frames for part in frame["chunks"]] == [bytes(1024)]
