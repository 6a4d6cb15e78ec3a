"""The overview, removing a seat, and renewing the watch token."""

import asyncio

import pytest

from fogline.server.storage.store import Store
from tests.live import DUEL, running

pytestmark = pytest.mark.asyncio(loop_scope="module")
REFUSED = (1008, "UNAUTHORIZED")


async def overview(match, token=None, **query):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    path = f"/api/matches/{match.id}/overview"
    return (await match.live.public.get(path, params=query, headers=headers)).json()


def remove(match, name):
    return match.live.admin.delete(f"/api/matches/{match.id}/players/{name}")


def names(rows):
    return [row["name"] for row in rows]


async def test_the_overview_is_bounded_and_can_be_searched(live):
    match = await live.match(*(f"player_{n}" for n in range(25)), tick_seconds=600)
    await match.post("start")
    await match.play("player_24")
    shown = await overview(match, match.tokens["player_3"])
    assert (len(shown["seats"]), len(shown["standings"]), "players" in shown) == (20, 20, False)
    assert (shown["seated"], shown["connected"]) == (25, 1)
    assert shown["viewer"] == {"admin": False, "live": False, "player": "player_3"}
    assert names((await overview(match, connected="true"))["seats"]) == ["player_24"]
    for bad in ({"limit": 0}, {"limit": 201}, {"limit": "x"}, {"connected": "x"}):
        assert (await overview(match, **bad))["error"] == "MALFORMED"
    await match.post("stop")
    found = await overview(match, search=" R_24")
    assert names(found["seats"]) == names(found["standings"]) == ["player_24"]


async def test_removing_the_absent_seat_starts_the_match(live):
    match = await live.match("red", "blue", "absent", tick_seconds=600)
    red, _ = [await match.play(name, until="status") for name in ("red", "blue")]
    assert (await remove(match, "absent")).status_code == 204
    await red.next("snapshot")
    assert names((await match.summary())["standings"]) == ["red", "blue"]
    assert (await remove(match, "red")).json()["error"] == "MATCH_STARTED"
    assert (await remove(match, "absent")).json()["error"] == "UNKNOWN_PLAYER"


async def test_a_removed_seat_is_closed_and_does_not_count_as_connected(live):
    match = await live.match("red", "blue", "absent")
    red, _ = [await match.play(name, until="status") for name in ("red", "blue")]
    await remove(match, "red")
    assert await red.closed() == REFUSED
    assert (await remove(match, "absent")).status_code == 204


async def test_a_match_does_not_start_while_a_removal_is_being_stored(live, monkeypatch):
    match = await live.match("red", "blue")
    is_storing, may_finish, delete = asyncio.Event(), asyncio.Event(), Store.delete_registration

    async def delete_slowly(*arguments):
        is_storing.set()
        await may_finish.wait()
        await delete(*arguments)

    monkeypatch.setattr(Store, "delete_registration", delete_slowly)
    removal = asyncio.create_task(remove(match, "blue"))
    await is_storing.wait()
    await match.play("red", until="status")
    await match.play("blue", until="status")
    may_finish.set()
    await removal
    assert names((await match.post("start"))["standings"]) == ["red"]


async def test_a_scenario_player_can_be_claimed_again(live):
    match = await live.match("red", scenario=DUEL)
    await remove(match, "red")
    assert (await overview(match))["unclaimed"] == ["red", "blue"]


async def test_a_new_watch_token_closes_only_the_old_one(live):
    match = await live.duel(spectator_delay=0)
    old, public = await match.watch(), await match.watch(public=True)
    admin = await match.hello("watch", live.server.admin_token)
    await admin.next("snapshot")
    renewed = await match.post("watch-token")
    assert await old.closed() == REFUSED
    assert await (await match.hello("watch", match.watch_token)).closed() == REFUSED
    match.watch_token = renewed["watch_token"]
    wires = [public, admin, await match.watch()]
    await match.post("stop")
    for wire in wires:
        await wire.next("end")


async def test_the_changes_survive_a_restart_and_work_right_after_one(tmp_path):
    database = str(tmp_path / "db")
    async with running(db=database) as live:
        match = await live.match("one", "two", "zed")
        await remove(match, "one")
        renewed = (await match.post("watch-token"))["watch_token"]
    async with running(db=database) as match.live:
        assert (await remove(match, "two")).status_code == 204
        await match.join("abe")
    async with running(db=database) as match.live:
        assert names((await overview(match))["seats"]) == ["zed", "abe"]
        assert (await overview(match, renewed))["viewer"]["live"]
        assert not (await overview(match, match.watch_token))["viewer"]["live"]


async def test_only_a_seats_own_token_reports_its_crash(live):
    match = await live.match("red", "blue", forfeits=True, absent_seconds=600)
    other = await live.match("red")

    async def report(token):
        headers = {"Authorization": f"Bearer {token}"}
        return (
            await live.public.post(f"/api/matches/{match.id}/crash", headers=headers)
        ).status_code

    assert [await report(t) for t in ("wrong", other.tokens["red"], match.watch_token)] == [401] * 3
    blue = await match.hello("play", match.tokens["blue"])
    assert await report(match.tokens["red"]) == 204
    end = await blue.next("end")
    assert (end["forfeits"], names(end["standings"])) == ({"red": "CRASHED"}, ["blue", "red"])
    assert names((await overview(match))["leaders"]) == ["blue", "red"]
