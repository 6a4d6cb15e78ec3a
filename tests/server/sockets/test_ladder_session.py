"""A running ladder, as its entrants' sockets show it."""

import asyncio
import sqlite3
from contextlib import closing
from unittest.mock import patch

import pytest

from fogline.server.ladder.running import RunningLadder
from fogline.server.storage.database import StoreError
from fogline.server.storage.store import Store
from tests.live import PATIENCE_SECONDS, LiveMatch, eventually, running

pytestmark = pytest.mark.asyncio(loop_scope="module")


class Ladder:
    def __init__(self, live, name):
        self.live, self.name, self.path, self.tokens = live, name, f"/api/ladders/{name}", {}
        self.url = f"ws{live.server.url.removeprefix('http')}/ladders/{name}/play"

    @classmethod
    async def create(cls, live, name, entrants=("ada", "bob"), max_matches=8, **settings):
        body = {"name": name, "max_matches": max_matches, "settings": {"ticks": 1} | settings}
        (await live.admin.post("/api/ladders", json=body)).raise_for_status()
        ladder = cls(live, name)
        for entrant in entrants:
            ladder.tokens[entrant] = (await ladder.post("entrants", name=entrant))["token"]
        return ladder

    async def post(self, action, **body):
        return (await self.live.admin.post(f"{self.path}/{action}", json=body)).json()

    async def column(self, key):
        ranking = (await self.live.public.get(self.path)).json()["ranking"]
        return {row["name"]: row[key] for row in ranking}

    async def hello(self, token, text=False):
        wire = await self.live.open(self.url, text)
        await wire.send("hello", version=1, token=token)
        return wire

    async def enter(self, name, is_ready=True, text=False):
        wire = await self.hello(self.tokens[name], text)
        if is_ready:
            await wire.send("ready")
        await wire.next("ladder_welcome")
        return wire

    async def pair(self):
        """The sockets of ada and bob, and the `match` that each was sent."""
        wires = [await self.enter("ada"), await self.enter("bob", text=True)]
        return wires, [await wire.next("match") for wire in wires]

    async def seat(self, match, role="play", token=None):
        seats = LiveMatch(self.live, match["match"], "", {})
        return await seats.hello(role, token or match["token"])

    async def play(self, *matches):
        seats = [await self.seat(match) for match in matches]
        for seat in seats:
            await seat.plan((await seat.next("snapshot"))["tick"])
        return [await seat.next("end") for seat in seats]

    async def tells_nothing(self, *wires):
        """Whether a whole round of matchmaking, after all that they sent, has no news for them."""
        is_quiet = all([await answers_a_ping_next(wire) for wire in wires])
        play_round, played = RunningLadder._play_round, asyncio.Event()

        async def play_and_tell(running):
            await play_round(running)
            if running.name == self.name:
                played.set()

        with patch.object(RunningLadder, "_play_round", play_and_tell):
            await asyncio.wait_for(played.wait(), PATIENCE_SECONDS)
        return is_quiet and all([await answers_a_ping_next(wire) for wire in wires])


async def answers_a_ping_next(wire):
    await wire.send("ping")
    return (await wire.next())["type"] == "pong"


async def rested(ladder, name):
    """A new socket that has asked for a match, and has read the entrant's last result."""
    wire = await ladder.enter(name)
    await wire.next("result")
    return wire


async def test_each_ready_gives_one_match_and_seats_take_turns(live):
    ladder = await Ladder.create(live, "turns")
    wires, matches = await ladder.pair()
    assert [(m["player"], m["opponents"]) for m in matches] == [("ada", ["bob"]), ("bob", ["ada"])]
    assert await ladder.column("online") == {"ada": True, "bob": True}
    for wire in wires:
        await wire.send("ready")  # Too early to count.
    assert await ladder.tells_nothing(*wires)
    [first, _] = await ladder.play(*matches)
    for wire in wires:
        result = await wire.next()
        assert (result["match"], result["outcome"]) == (matches[0]["match"], "draw")
    assert await ladder.tells_nothing(*wires)
    for wire in wires:
        await wire.send("ready")
    [second, _] = await ladder.play(*[await wire.next("match") for wire in wires])
    assert first["standings"][0]["name"] == second["standings"][1]["name"]
    assert first["seed"] != second["seed"]
    assert await ladder.column("matches") == {"ada": 2, "bob": 2}


async def test_tokens_open_only_what_they_are_for(live):
    ladder, other = await Ladder.create(live, "tokens"), await Ladder.create(live, "other")
    _, [match, _] = await ladder.pair()
    _, [elsewhere, _] = await other.pair()
    for wire in [
        await ladder.seat(match, "play", ladder.tokens["ada"]),
        await ladder.seat(match, "watch", ladder.tokens["ada"]),
        await ladder.seat(match, "watch"),
        await ladder.seat(elsewhere, "play", match["token"]),
        await ladder.hello(match["token"]),
        await ladder.hello(other.tokens["ada"]),
        await ladder.hello(None),
    ]:
        assert (await wire.closed(), wire.heard) == ((1008, "UNAUTHORIZED"), [])
    unknown = await Ladder(live, "n%00ne").hello(ladder.tokens["ada"])
    assert await unknown.closed() == (1008, "UNKNOWN_LADDER")


async def test_a_newer_socket_takes_over_and_is_told_what_it_missed(live):
    ladder = await Ladder.create(live, "again")
    [older, _], matches = await ladder.pair()
    newer = await ladder.enter("ada", is_ready=False)
    assert await older.closed() == (1008, "REPLACED")
    assert await newer.next() == matches[0]
    await newer.socket.close()
    await ladder.play(*matches)
    assert await ladder.column("online") == {"ada": False, "bob": True}
    assert (await (await ladder.enter("ada")).next())["type"] == "result"


async def test_a_no_show_loses(live):
    ladder = await Ladder.create(live, "no-show", absent_seconds=0.4)
    [ada, _], [match, _] = await ladder.pair()
    await ladder.seat(match)
    result = await ada.next("result")
    assert (result["outcome"], result["forfeits"]) == ("win", {"bob": "NO_SHOW"})
    assert (await ladder.column("rating"))["ada"] == result["rating"] > 25
    assert await ladder.tells_nothing(await rested(ladder, "ada"), await rested(ladder, "bob"))


async def test_lobbies_of_no_shows_do_not_fill_the_ladder(live, monkeypatch):
    monkeypatch.setattr("fogline.server.ladder.running._PROMPT_START_SECONDS", 0)
    no_shows = [f"absent{n}" for n in range(6)]
    ladder = await Ladder.create(live, "lobbies", (*no_shows, "ada", "bob"), max_matches=1)
    for wire in [await ladder.enter(name) for name in no_shows]:
        await wire.next("match")
    [ada, _], matches = await ladder.pair()
    await ladder.play(*matches)
    assert (await ada.next("result"))["opponents"] == ["bob"]


async def test_an_entrant_that_never_asks_for_a_match_keeps_nobody_waiting(live, monkeypatch):
    monkeypatch.setattr("fogline.server.ladder.matchmaking.PATIENCE_SECONDS", 10**6)
    ladder = await Ladder.create(live, "unready", ("ada", "bob", "cyd"))
    await ladder.enter("cyd", is_ready=False)
    for _ in range(2):
        wires, matches = await ladder.pair()
        await ladder.play(*matches)
        assert [(await wire.next("result"))["outcome"] for wire in wires] == ["draw"] * 2


async def test_no_match_is_made_beyond_the_limit_or_during_a_pause(live):
    ladder = await Ladder.create(live, "limit", ("ada", "bob", "cyd", "dee"), max_matches=1)
    _, matches = await ladder.pair()
    for seat in [await ladder.seat(match) for match in matches]:
        await seat.next("snapshot")
    cyd, dee = await ladder.enter("cyd"), await ladder.enter("dee")
    assert await ladder.tells_nothing(cyd, dee)
    await ladder.post("pause")
    assert await cyd.next() == {"type": "status", "status": "paused"}
    await ladder.play(*matches)
    assert await ladder.tells_nothing(cyd)
    await ladder.post("resume")
    assert (await cyd.next("match"))["opponents"] == ["dee"]


@pytest.mark.parametrize("change", ["renew", "remove"])
async def test_ending_a_token_ends_its_socket_and_its_match(live, change):
    ladder = await Ladder.create(live, change)
    [ada, bob], [match, _] = await ladder.pair()
    seat = await ladder.seat(match)
    await seat.next("welcome")
    if change == "renew":
        await ladder.post("entrants/ada/token")
    else:
        await live.admin.delete(f"{ladder.path}/entrants/ada")
    assert await ada.closed() == (1008, "UNAUTHORIZED")
    end, cause = await seat.next("end"), "TOKEN_RENEWED" if change == "renew" else "ENTRANT_REMOVED"
    assert (end["reason"], end["void_cause"]) == ("STOPPED", cause)
    assert (await bob.next("result"))["outcome"] == "void"
    assert await (await ladder.hello(ladder.tokens["ada"])).closed() == (1008, "UNAUTHORIZED")


async def test_closing_voids_the_last_matches_and_sends_everyone_home(live):
    ladder = await Ladder.create(live, "closing")
    [ada, _], _ = await ladder.pair()
    await ladder.post("close")
    assert await ada.closed() == (1000, "LADDER_CLOSED")
    assert (ada.heard[-2]["status"], ada.heard[-1]["outcome"]) == ("closed", "void")
    late = await ladder.hello(ladder.tokens["bob"])
    assert (await late.closed(), late.heard[0]["status"]) == ((1000, "LADDER_CLOSED"), "closed")


async def test_removing_a_seat_makes_its_match_void(live):
    ladder = await Ladder.create(live, "unseating")
    wires, [match, _] = await ladder.pair()
    await live.admin.delete(f"/api/matches/{match['match']}/players/ada")
    assert [(await wire.next("result"))["outcome"] for wire in wires] == ["void", "void"]


async def test_a_deleted_match_is_void(live):
    ladder = await Ladder.create(live, "deleting")
    [ada, _], [match, _] = await ladder.pair()
    await live.admin.delete(f"/api/matches/{match['match']}")
    assert (await ada.next("result"))["outcome"] == "void"


@pytest.mark.parametrize("has_landed", [False, True])
async def test_a_match_whose_commit_fails_is_played_once(live, monkeypatch, has_landed):
    add_match = Store.add_match

    async def fail_once(*arguments):
        monkeypatch.undo()
        if has_landed:
            await add_match(*arguments)
        raise StoreError("the disk is broken")

    monkeypatch.setattr(Store, "add_match", fail_once)
    name = f"commit-{has_landed:d}"
    ladder = await Ladder.create(live, name)
    [ada, _], matches = await ladder.pair()
    await ladder.play(*matches)
    assert (await ada.next())["outcome"] == "draw"
    assert (await live.public.get(f"/api/matches?ladder={name}")).json()["total"] == 1


async def test_a_match_that_cannot_be_recovered_is_void_and_frees_its_entrants(tmp_path):
    db = str(tmp_path / "ladder.db")
    async with running(db=db) as live:
        before = await Ladder.create(live, "damaged")
        _, [lost, _] = await before.pair()
    with closing(sqlite3.connect(db)) as database, database:
        database.execute("UPDATE matches SET settings = x'00'")
    async with running(db=db) as live:
        ladder = Ladder(live, "damaged")
        ladder.tokens = before.tokens

        async def results():
            return (await live.public.get(f"{ladder.path}/results")).json()["results"]

        assert [(r["match"], r["void"]) for r in await eventually(results)] == [
            (lost["match"], True)
        ]
        await ladder.pair()
