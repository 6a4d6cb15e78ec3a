"""An entrant's token opens no other seat and no live view, and neither does its seat's."""

import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
import pytest_asyncio
import websockets

from tests.live import LiveMatch, running

pytestmark = pytest.mark.asyncio(loop_scope="module")
REFUSED = 1008, "UNAUTHORIZED"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def duel(tmp_path_factory):
    """Ada and Bob in the first tick of a ladder's match. Another Ada is on a second ladder."""
    file = tmp_path_factory.mktemp("ladder") / "fogline.db"
    async with running(db=str(file)) as live:
        settings = {"tick_seconds": 600, "time_bank_seconds": 600}
        for name in ("class", "other"):
            await live.admin.post("/api/ladders", json={"name": name, "settings": settings})
        ada, bob, namesake = [
            (await live.admin.post(f"/api/ladders/{ladder}/entrants", json={"name": name})).json()
            for ladder, name in [("class", "ada"), ("class", "bob"), ("other", "ada")]
        ]
        wires = [await hello(live, entrant["url"], entrant["token"]) for entrant in (ada, bob)]
        for wire in wires:
            await wire.next("ladder_welcome")
            await wire.send("ready")
        calls = [await wire.next("match") for wire in wires]
        match = LiveMatch(live, calls[0]["match"], "", {c["player"]: c["token"] for c in calls})
        await match.play("bob", until="welcome")
        await match.play("ada")
        tokens = {"entrant": ada["token"], "seat": match.tokens["ada"]}
        yield SimpleNamespace(
            live=live, match=match, tokens=tokens, url=ada["url"], namesake=namesake, file=file
        )


async def hello(live, url, token):
    wire = await live.open(url)
    await wire.send("hello", version=1, token=token)
    return wire


async def test_an_entrants_token_is_no_seats_token(duel):
    token = duel.tokens["entrant"]
    assert await (await duel.match.hello("play", token)).closed() == REFUSED
    with pytest.raises(websockets.InvalidStatus, match="401"):
        await duel.live.open(
            duel.match.url("api/v1/game/ws"),
            additional_headers={"Authorization": f"Bearer {token}"},
        )


async def test_a_seats_token_opens_its_own_seat_alone(duel):
    token = duel.tokens["seat"]
    assert (await (await duel.match.hello("play", token)).next())["player"] == "ada"
    assert await (await hello(duel.live, duel.url, token)).closed() == REFUSED
    headers = {"Authorization": f"Bearer {token}"}
    marked = await duel.live.public.post("/api/ladders/class/entrants/ada/version", headers=headers)
    assert marked.status_code == 401


async def test_a_token_is_good_on_its_own_ladder_alone(duel):
    assert await (await hello(duel.live, duel.url, duel.namesake["token"])).closed() == REFUSED


@pytest.mark.parametrize("kind", ["entrant", "seat"])
async def test_no_token_gives_a_live_view(duel, kind):
    match, public = duel.match, duel.live.public
    assert await (await match.hello("watch", duel.tokens[kind])).closed() == REFUSED
    assert (await (await match.hello("replay", duel.tokens[kind])).closed())[0] == 1008
    path, headers = f"/api/matches/{match.id}", {"Authorization": f"Bearer {duel.tokens[kind]}"}
    assert (await duel.live.admin.get(path)).json()["standings"]
    [listed] = (await public.get("/api/matches?ladder=class", headers=headers)).json()["matches"]
    for route in (path, f"{path}/overview"):
        for summary in (listed, (await public.get(route, headers=headers)).json()):
            assert (summary["ladder"], summary["standings"]) == ("class", [])
            assert "seed" not in summary | summary["settings"]
    assert (await public.get(f"{path}/replay", headers=headers)).status_code == 401
    assert (await public.post(f"{path}/players", json={"name": "spy"})).status_code == 401


async def test_the_public_sees_nothing_of_the_board(duel):
    match, public = duel.match, duel.live.public
    assert await (await match.hello("watch", None)).closed() == REFUSED
    assert (await (await match.hello("replay", None)).closed())[0] == 1008
    assert (await public.get(f"/api/matches/{match.id}/replay")).status_code == 401
    summary = (await public.get(f"/api/matches/{match.id}/overview")).json()
    assert (summary["standings"], summary["leaders"], "seed" in summary) == ([], [], False)
    leaderboard = (await public.get(f"/matches/{match.id}/api/v1/leaderboard")).raise_for_status()
    assert not any(leaderboard.json().values())


async def test_the_database_holds_no_token(duel):
    with closing(sqlite3.connect(duel.file)) as db:
        dump = "".join(db.iterdump()).lower()
    assert "'ada'" in dump
    for token in duel.tokens.values():
        assert token not in dump
        assert token.encode().hex() not in dump
