import gc
from functools import partial
from itertools import pairwise
from pathlib import Path

import pytest

from fogline.engine.model.world import World
from fogline.protocol.diffs.objects import WORDS
from fogline.protocol.diffs.spectator import SceneDecoder
from fogline.protocol.server_messages import rules_from_data
from fogline.scripts.players.open_bot import play_built_in
from fogline.server import Replay
from fogline.server.replays.importer import IMPORTED_ID
from tests.boards import act, plan, uid
from tests.live import DUEL, LiveMatch, eventually, running, step

FIXTURES = sorted((Path(__file__).parents[2] / "fixtures").glob("*.fogline"))


class Viewer:
    """A replay socket, and the scenes that its frames describe."""

    @classmethod
    async def of(cls, match, **options):
        viewer = cls()
        viewer.wire = await match.hello("replay", None, **options)
        viewer.rules = rules_from_data((await viewer.wire.next("welcome"))["rules"])
        viewer.timeline = await viewer.wire.next("timeline")
        return viewer

    async def ask(self, message_type, **fields):
        await self.wire.send(message_type, **fields)
        frame = await self.wire.next("snapshot", "diff")
        if frame["type"] == "snapshot":
            self.decoder = SceneDecoder(self.rules, WORDS)
        self.frame_type, self.plans = frame["type"], await self.wire.next("plans")
        return self.decoder.scene(frame)

    async def state_at(self, tick):
        scene = await self.ask("seek", tick=tick)
        ground = [scene.ground((x, y)) for x in range(-64, 64, 3) for y in range(-64, 64, 3)]
        objects, events = set(scene.objects), sorted(map(repr, scene.events))
        parts = scene.tick, scene.beacon, scene.standings, scene.news, scene.resource_cells
        return *parts, objects, events, ground, self.plans


async def finished(match):
    async def has_finished():
        return (await match.summary())["status"] == "finished"

    await eventually(has_finished)
    return match


async def duel_of(live, plans, **settings):
    """Red sends one of `plans` in each tick, and blue never connects."""
    defaults = {"scenario": DUEL, "pacing": "lockstep", "tick_seconds": 600, "min_players": 1}
    match = await live.match("red", **defaults | settings, ticks=len(plans))
    red = await match.play("red")
    for tick, body in enumerate(plans, 1):
        await red.send("plan", tick=tick, **body)
        await red.next("diff", "end")
    return await finished(match)


@pytest.mark.parametrize("rules", ["classic", "frontier", "modern"])
async def test_a_seek_shows_what_playing_up_to_the_tick_shows(rules):
    bots = {name: partial(play_built_in, name) for name in ("champion", "raider")}
    async with running({"checkpoint_ticks": 30}, bots=bots) as live:
        match = await live.match(rules=rules, seed="7", ticks=40, pacing="lockstep")
        for bot in bots:
            await match.post("bots", bot=bot)
        await finished(match)
        for look in ({}, {"player": "raider"}):
            viewer = await Viewer.of(match)
            await viewer.ask("look", **look)
            played = {tick: await viewer.state_at(tick) for tick in range(1, 42)}
            assert viewer.frame_type == "diff"
            for tick in (29, 28, 41, 30, 31, 31, 1, 2, 33):
                assert await viewer.state_at(tick) == played[tick]


@pytest.mark.parametrize("file", FIXTURES, ids=lambda file: file.stem)
async def test_a_served_file_has_the_views_plans_and_outcomes_that_its_reader_gives(file):
    name = next(iter(Replay(file))).players[0]
    moments = [(moment.view(name), moment.plan(name, "AGENT")) for moment in Replay(file)]
    async with running(replay=Replay(file)) as live:
        viewer = await Viewer.of(LiveMatch(live, IMPORTED_ID, None, {}))
        await viewer.ask("look", player=name)
        for (view, sent), (after, _) in list(pairwise(moments))[::-14]:
            assert (await viewer.ask("seek", tick=view.tick)).view == view
            [play] = viewer.plans["players"]
            assert play["sent"].get("AGENT", {}) == sent.as_data()
            assert [e["event_type"] for e in play["events"]] == [e.event_type for e in after.events]


async def test_the_file_of_an_unfinished_match_is_shown_as_stopped(tmp_path):
    async with running() as live:
        match = await live.duel()
        await match.play("red")
        download = await live.admin.get(f"/api/matches/{match.id}/replay")
    (tmp_path / "part.fogline").write_bytes(download.content)
    async with running(replay=Replay(tmp_path / "part.fogline")) as live:
        viewer = await Viewer.of(LiveMatch(live, IMPORTED_ID, None, {}))
        assert viewer.timeline["reason"] == "STOPPED"
        assert len((await viewer.ask("seek", tick=1)).objects) == 4


async def test_plans_tell_each_order_its_outcome_and_who_sent_nothing():
    async with running() as live:
        viewer = await Viewer.of(await duel_of(live, [step("DOWN"), plan({2: act("HARVEST")})]))
        await viewer.ask("seek", tick=2)
        blue, red = viewer.plans["players"]
        assert (blue["name"], blue["sent"]) == ("blue", {})
        assert red["sent"] == {"AGENT": {"unit_actions": {uid(2): {"type": "HARVEST"}}}}
        assert [piece["position"] for piece in red["objects"]] == [[10, 10], [10, 12]]
        assert (uid(2), "NOT_RESOURCE_CELL") in [
            (event.get("actor_id"), event.get("reason_code")) for event in red["events"]
        ]
        await viewer.ask("seek", tick=3)
        assert viewer.plans["players"] == []


async def test_history_brings_the_scores_and_news_of_ticks_that_were_never_shown():
    carry = [plan({2: act("PICKUP_BEACON")}), {}, {}]
    async with running() as live:
        match = await duel_of(live, carry, scenario=DUEL | {"beacon": {"position": [10, 11]}})
        wire = (await Viewer.of(match, text=True)).wire
        history = [await wire.next("history") for _ in range(4)]
        assert [sample["tick"] for sample in history] == [1, 2, 3, 4]
        assert history[-1]["standings"] == (await match.summary())["standings"]
        news = [item for sample in history for item in sample["news"]]
        assert [(n["player"], n["event"]["event_type"]) for n in news] == [
            ("red", "BEACON_PICKED_UP")
        ]


async def test_newer_seeks_replace_those_that_wait():
    async with running() as live:
        wire = (await Viewer.of(await duel_of(live, [{}] * 5))).wire
        for tick in [5, 3] * 50 + [1]:
            await wire.send("seek", tick=tick)
        answers = 1
        while (await wire.next("plans"))["tick"] != 1:
            answers += 1
        assert answers < 50


async def test_a_match_with_keep_ticks_starts_at_its_oldest_checkpoint():
    async with running({"checkpoint_ticks": 3}) as live:
        viewer = await Viewer.of(await duel_of(live, [step("DOWN")] * 12, keep_ticks=4))
        first = viewer.timeline["first_tick"]
        assert 1 < first <= 9
        scene = await viewer.ask("resync")
        assert scene.tick == first
        assert (10, 10 + first) in [piece.position for piece in scene.objects]


@pytest.mark.parametrize(
    ("message_type", "fields", "error"),
    [
        ("seek", {"tick": 0}, "INVALID_TICK"),
        ("seek", {"tick": 3}, "INVALID_TICK"),
        ("seek", {"tick": "1"}, "MALFORMED"),
        ("look", {"player": "nobody"}, "UNKNOWN_PLAYER"),
        ("look", {"region": [0, 0, 999, 999]}, "INVALID_REGION"),
    ],
)
async def test_a_bad_request_is_rejected_and_the_replay_goes_on(message_type, fields, error):
    async with running() as live:
        viewer = await Viewer.of(await duel_of(live, [{}]))
        await viewer.wire.send(message_type, **fields)
        assert (await viewer.wire.next("rejected"))["error"] == error
        assert len((await viewer.ask("seek", tick=2)).objects) == 4


async def test_a_match_without_a_replay_gives_nothing_but_the_reason():
    async with running() as live:
        unbegun = await live.match()
        await unbegun.post("stop")
        for match, reason in [
            (await live.duel(), "MATCH_NOT_FINISHED"),
            (unbegun, "MATCH_NOT_STARTED"),
            (LiveMatch(live, "nothing", None, {}), "UNKNOWN_MATCH"),
        ]:
            wire = await match.hello("replay", match.watch_token)
            assert (await wire.closed(), wire.heard) == ((1008, reason), [])


async def test_a_seek_in_a_deleted_match_closes_the_socket():
    async with running() as live:
        match = await duel_of(live, [{}])
        wire = (await Viewer.of(match)).wire
        await live.admin.delete(f"/api/matches/{match.id}")
        await wire.send("seek", tick=1)
        assert await wire.closed() == (1008, "UNKNOWN_MATCH")


async def test_a_socket_beyond_the_limit_is_refused_until_another_closes():
    async with running({"replay_connections": 1}) as live:
        match = await duel_of(live, [{}])
        first = await Viewer.of(match)
        assert await (await match.hello("replay", None)).closed() == (1013, "TOO_MANY_REPLAYS")
        await first.wire.socket.close()

        async def has_closed():
            return await live.metric("fogline_connections") == 0

        await eventually(has_closed)
        assert (await Viewer.of(match)).timeline["last_tick"] == 2


async def test_closing_frees_the_worlds():
    def worlds():
        gc.collect()
        return sum(type(thing) is World for thing in gc.get_objects())

    async def are_freed():
        return worlds() <= before

    async with running(replay=Replay(FIXTURES[0])) as live:
        before = worlds()
        viewer = await Viewer.of(LiveMatch(live, IMPORTED_ID, None, {}))
        await viewer.ask("resync")
        assert worlds() > before
        await viewer.wire.socket.close()
        await eventually(are_freed)


async def whole_history(wire):
    samples = [await wire.next("history")]
    while not samples[-1]["is_last"]:
        samples.append(await wire.next("history"))
    return samples


async def test_history_brings_the_key_moments():
    plans = [plan({2: act("PICKUP_BEACON")}), {}, plan({2: act("HARVEST")})]
    async with running() as live:
        match = await duel_of(live, plans, scenario=DUEL | {"beacon": {"position": [10, 11]}})
        history = await whole_history((await Viewer.of(match)).wire)
    assert [moment for sample in history for moment in sample["moments"]] == [
        [1, "BEACON", "red", "BEACON_PICKED_UP", 1, [10, 11]],
        [3, "FAILURE", "red", "NOT_RESOURCE_CELL", 1, [10, 11]],
        [1, "MISSED", "blue", "DISCONNECTED", 3, [40, 40]],
    ]


async def test_the_history_of_a_match_that_is_too_large_says_where_it_stops(monkeypatch):
    monkeypatch.setattr("fogline.server.replays.history._MOST_WORK", 50)
    async with running() as live:
        viewer = await Viewer.of(await duel_of(live, [{}] * 6))
        assert (await whole_history(viewer.wire))[-1]["tick"] == 3
        assert (await viewer.ask("seek", tick=7)).tick == 7


async def test_a_look_at_a_player_brings_all_ground_that_it_ever_saw():
    replay = Replay(FIXTURES[0])
    async with running(replay=replay) as live:
        wire = (await Viewer.of(LiveMatch(live, IMPORTED_ID, None, {}))).wire
        for name in next(iter(replay)).players[:2]:
            await wire.send("look", player=name)
            known = set()
            for view in (moment.view(name) for moment in replay):
                if new := view.visible - known:
                    seen = await wire.next("seen")
                    assert (seen["player"], seen["tick"]) == (name, view.tick)
                    assert set(map(tuple, seen["obstacles"])) == new & view.obstacles
                    assert set(map(tuple, seen["passable"])) == new - view.obstacles
                    known |= new
