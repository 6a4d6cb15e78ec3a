"""Who keeps a socket on a full server. Loopback is a trusted proxy, so it can name addresses."""

import pytest

from tests.live import running
from tests.server.arena_hero.agent import Agent
from tests.server.sockets.test_ladder_session import Ladder, answers_a_ping_next

FULL = 1013, "SERVER_FULL"


async def open_from(address, match, role="watch"):
    headers = {"X-Forwarded-For": address}
    return await match.live.open(match.url(role), additional_headers=headers)


async def spectator(address, match):
    wire = await open_from(address, match)
    await wire.send("hello", version=1)
    return wire


@pytest.mark.parametrize("limits", [{"address_connections": 2}, {"connections": 5}])
async def test_an_address_has_a_limit_on_anonymous_spectators_but_not_on_players(limits):
    async with running(limits) as live:
        match = await live.duel(spectator_delay=5)
        for host in (1, 2):
            await (await spectator(f"2001:db8::{host}", match)).next("welcome")
        third = await spectator("2001:db8::3", match)
        assert await third.closed() == (1013, "TOO_MANY_CONNECTIONS")
        await (await spectator("2001:db8:1::1", match)).next("welcome")
        red = await open_from("2001:db8::4", match, "play")
        await red.send("hello", version=1, token=match.tokens["red"])
        await red.next("snapshot")


@pytest.mark.parametrize("role", ["watch", "play"])
@pytest.mark.parametrize("address", ["127.0.0.1", "192.0.2.{}"])
async def test_a_crowd_displaces_no_seat_and_no_entrant_and_keeps_none_out(address, role):
    async with running({"connections": 6, "hello_seconds": 600}) as live:
        match, ladder = await live.duel(), await Ladder.create(live, "cup")
        red, ada = await match.play("red"), await ladder.enter("ada", is_ready=False)
        await Agent(match, "blue").connect()
        crowd = [await open_from(address.format(n), match, role) for n in range(10)]
        blue, bob = await match.play("blue"), await ladder.enter("bob", is_ready=False)
        assert [await wire.closed() for wire in crowd[:9]] == [FULL] * 9
        assert all([await answers_a_ping_next(wire) for wire in (red, blue, ada, bob)])
        assert await live.metric('"SERVER_FULL"') == 9


async def test_a_player_that_fills_the_server_loses_its_own_sockets():
    async with running({"connections": 4}) as live:
        match = await live.duel()
        oldest, *_ = [await match.play("red") for _ in range(4)]
        await match.play("blue")
        assert await oldest.closed() == FULL


async def test_entrants_that_fill_the_server_keep_no_player_from_its_seat():
    async with running({"connections": 2}) as live:
        ladder = await Ladder.create(live, "cup")
        ada, _ = [await ladder.enter(name, is_ready=False) for name in ("ada", "bob")]
        await (await live.duel()).play("red")
        assert await ada.closed() == FULL
