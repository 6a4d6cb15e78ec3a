"""Clients that stay up while their server goes back to a backup."""

import asyncio
import sqlite3
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from functools import partial

import pytest

from fogline.engine import Plan, PlanRejected
from fogline.protocol import ConnectionFailed, connect, enter, watch
from fogline.scripts.players.open_bot import play_built_in
from tests.live import PATIENCE_SECONDS, running, step
from tests.server.sockets.test_ladder_session import Ladder


class RestorableServer:
    def __init__(self, folder):
        self._folder, self._stack = folder, AsyncExitStack()

    async def start(self, db, port=0):
        bots = {"idle": partial(play_built_in, "idle")}
        starting = running(db=str(self._folder / db), port=port, admin_token="admin", bots=bots)
        self.live = await self._stack.enter_async_context(starting)

    async def stop(self):
        await self._stack.aclose()

    def back_up(self):
        with closing(sqlite3.connect(self._folder / "fogline.db")) as database:
            database.execute("VACUUM INTO ?", [str(self._folder / "backup.db")])

    async def restore(self):
        await self.stop()
        await self.start("backup.db", self.live.port)

    async def entrant(self):
        """Of a ladder whose other entrant is a house bot."""
        settings = {"ticks": 3, "tick_seconds": 600}
        body = {"name": "cup", "house_bots": ["idle"], "settings": settings}
        (await self.live.admin.post("/api/ladders", json=body)).raise_for_status()
        ladder = Ladder(self.live, "cup")
        return enter(ladder.url, (await ladder.post("entrants", name="ada"))["token"])


@asynccontextmanager
async def restorable(folder):
    server = RestorableServer(folder)
    await server.start("fogline.db")
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            yield server
    finally:
        await server.stop()


async def play(seat):
    """Returns the ticks that it was shown."""
    ticks = []
    async for view in seat:
        ticks.append(view.tick)
        with suppress(PlanRejected):
            await seat.submit(Plan())
    return ticks


async def play_match(match):
    async with match.connect() as seat:
        await play(seat)
    return await match.result()


async def test_a_seat_and_a_spectator_get_the_repeated_ticks(tmp_path):
    async with restorable(tmp_path) as server:
        match = await server.live.duel(ticks=4)
        blue = connect(match.url(), match.tokens["blue"])
        spectator = watch(match.url("watch"), match.watch_token)
        async with connect(match.url(), match.tokens["red"]) as red, blue, spectator:
            server.back_up()
            for _ in range(2):
                await asyncio.gather(anext(red), anext(blue))
                await asyncio.gather(red.submit(step("DOWN")), blue.submit(Plan()))
            for client in red, blue, spectator:
                while (await anext(client)).tick < 3:
                    pass
            await server.restore()
            assert (await anext(spectator)).tick == 1
            assert await asyncio.gather(play(red), play(blue)) == [[1, 2, 3, 4]] * 2


async def test_a_stored_plan_that_the_backup_lacks_is_sent_again(tmp_path):
    async with restorable(tmp_path) as server:
        match = await server.live.duel()
        await match.play("blue")
        async with connect(match.url(), match.tokens["red"]) as red:
            await anext(red)
            server.back_up()
            await red.submit(step("DOWN"))
            await server.restore()
            match.live = server.live
            await (await match.play("blue")).plan(1)
            assert (await anext(red)).workers[0].position == (10, 12)


async def test_a_seat_in_a_match_that_the_backup_lacks_is_told_so(tmp_path):
    async with restorable(tmp_path) as server:
        server.back_up()
        match = await server.live.duel()
        async with connect(match.url(), match.tokens["red"]) as red:
            await anext(red)
            await server.restore()
            with pytest.raises(ConnectionFailed, match="UNKNOWN_MATCH"):
                await anext(red)


async def test_an_entrant_goes_on_from_a_match_that_the_backup_lacks(tmp_path):
    async with restorable(tmp_path) as server, await server.entrant() as entrant:
        server.back_up()
        async with (lost := await anext(entrant)).connect() as seat:
            await anext(seat)
            await server.restore()
            assert (await play(seat), seat.result.void, await lost.result()) == ([], True, None)
        assert (await play_match(await anext(entrant))).forfeits == {}
        assert (await Ladder(server.live, "cup").column("matches"))["ada"] == 1


async def test_an_entrant_plays_a_match_again_that_the_backup_has_unfinished(tmp_path):
    async with restorable(tmp_path) as server, await server.entrant() as entrant:
        first = await anext(entrant)
        server.back_up()
        await play_match(first)
        await server.restore()
        result = await play_match(await anext(entrant))
        assert (result.match, result.outcome, result.forfeits) == (first.id, "draw", {})
