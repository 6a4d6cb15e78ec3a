import pytest

from fogline.protocol import ConnectionFailed, watch
from tests.boards import uid
from tests.live import step

pytestmark = pytest.mark.asyncio(loop_scope="module")


def owners(snapshot):
    return {item["owner"] for part in snapshot["chunks"] for _, item in part.get("objects", [])}


async def advance(player, *ticks):
    for tick in ticks:
        await player.plan(tick, step("DOWN"))
        await player.next("diff", "end")


@pytest.mark.parametrize("text", [False, True])
async def test_a_live_spectator_sees_owners_standings_and_the_last_position(live, text):
    match = await live.duel(ticks=2)
    spectator = await match.watch(text=text)
    assert owners(spectator.heard[-1]) == {"red", "blue"}
    assert [row["name"] for row in spectator.heard[-1]["standings"]] == ["red", "blue"]
    await advance(await match.play("red"), 1, 2)
    assert await spectator.closed() == (1000, "")
    assert [message.get("tick") for message in spectator.heard] == [None, 1, 2, 3, None]


async def test_watching_takes_the_watch_or_admin_token(live):
    match = await live.duel()
    for token in (None, "wrong", match.tokens["red"], (await live.duel()).watch_token):
        wire = await match.hello("watch", token)
        assert (await wire.closed(), wire.heard) == ((1008, "UNAUTHORIZED"), [])
    assert (await (await match.hello("watch", live.server.admin_token)).next())["delay_ticks"] == 0


async def test_the_public_sees_the_same_frames_later_and_to_the_end(live):
    match = await live.duel(ticks=3, spectator_delay=2)
    prompt, public = await match.watch(), await match.watch(until="welcome", public=True)
    red = await match.play("red")
    await advance(red, 1)
    await public.send("look", player="nobody")
    assert (await public.next())["type"] == "rejected"
    await advance(red, 2)
    assert (await public.next())["tick"] == 1
    await advance(red, 3)
    assert [await prompt.closed(), await public.closed()] == [(1000, "")] * 2

    def moves(wire):
        diffs = [m for m in wire.heard if m["type"] == "diff"]
        return [(m["tick"], p["moved"]) for m in diffs for p in m["chunks"] if "moved" in p]

    assert moves(public) == moves(prompt)
    assert len(moves(public)) == 3


async def test_a_region_shows_its_chunks_alone_and_makes_no_terrain(live):
    spectator = await (await live.duel()).watch()
    await spectator.send("look", region=[32, 32, 50, 50])
    assert owners(await spectator.next()) == {"blue"}
    await spectator.send("look", region=[9000, 9000, 9255, 9255])
    assert (await spectator.next())["chunks"] == []


@pytest.mark.parametrize(
    ("look", "error"),
    [
        ({"region": [0, 0, 256, 0]}, "INVALID_REGION"),
        ({"region": [5, 5, 0, 0]}, "INVALID_REGION"),
        ({"region": [0, 0, True, 1]}, "MALFORMED"),
        ({"region": [2**63] * 4}, "MALFORMED"),
        ({"region": [0, 0, 1, 1], "player": "red"}, "MALFORMED"),
        ({"player": "nobody"}, "UNKNOWN_PLAYER"),
    ],
)
async def test_a_bad_look_is_rejected_and_the_view_stays(live, look, error):
    spectator = await (await live.duel()).watch()
    await spectator.send("look", **look)
    assert (await spectator.next())["error"] == error
    await spectator.send("resync")
    assert owners(await spectator.next()) == {"red", "blue"}


async def test_through_a_players_eyes_the_frames_are_that_players(live):
    match = await live.duel()
    red, spectator = await match.play("red"), await match.watch()
    await spectator.send("look", player="red")
    await advance(red, 1)
    for own in (red.heard[1], red.heard[-1]):
        frame = await spectator.next()
        assert frame == own | {key: frame[key] for key in ("left_ms", "standings", "news")}


async def test_a_spectator_may_not_plan(live):
    spectator = await (await live.duel()).watch()
    await spectator.send("plan", tick=1)
    assert await spectator.closed() == (1008, "FORBIDDEN_FRAME")


async def test_the_python_spectator_follows_and_looks(live):
    match = await live.duel()
    async with watch(f"{match.url('watch')}#token={match.watch_token}") as spectator:
        assert {item.id for item in (await anext(spectator)).objects} == set(map(uid, (1, 2, 3, 4)))
        await spectator.look(player="red")
        await advance(await match.play("red"), 1)
        scene = await anext(spectator)
        assert (scene.tick, scene.view.workers[0].position) == (2, (10, 12))
        await spectator.look(player="nobody")
        with pytest.raises(ConnectionFailed, match="UNKNOWN_PLAYER"):
            await anext(spectator)
