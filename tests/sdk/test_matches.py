import asyncio
import signal

from fogline.protocol import connect
from tests.commands import ServerProcess
from tests.live import clients_of, running
from tests.sdk.programs.strategy import decide
from tests.sdk.sdk_process import LOCKSTEP, sdk_playing

TICKS, RECONNECT_AT = 12, 3
RESTARTS = {5: signal.SIGKILL, 9: signal.SIGTERM}


async def new_match(live, rules):
    settings = LOCKSTEP | {"rules": rules, "seed": "7", "ticks": TICKS, "starting_units": 3}
    return await live.match("red", "blue", "gold", min_players=3, **settings)


async def play_natively(match, name, on_tick=None):
    async with connect(match.url(), match.tokens[name]) as seat:
        async for view in seat:
            if on_tick:
                await asyncio.to_thread(on_tick, view.tick)
            await seat.submit(decide(view.as_state(), view.tick))


async def native_checksum(rules):
    async with running() as live:
        match = await new_match(live, rules)
        await asyncio.gather(*(play_natively(match, name) for name in match.tokens))
        return (await match.summary())["checksum"]


async def test_the_sdk_plays_the_native_game_through_a_reconnect_and_restarts(
    rules, sdk_python, tmp_path
):
    def restart(tick):
        if tick in RESTARTS:
            server.stop(RESTARTS[tick])
            server.start()

    with ServerProcess(tmp_path) as server:
        async with clients_of(server) as live, asyncio.timeout(120):
            match = await new_match(live, rules)
            seats = [
                {"token": match.tokens[name], "mode": mode, "reconnect": RECONNECT_AT}
                for name, mode in [("red", "sync"), ("blue", "async")]
            ]
            async with sdk_playing(sdk_python, server.url, seats) as states:
                await play_natively(match, "gold", restart)
                seen = await states()
            checksum = (await match.summary())["checksum"]
    for states in seen:
        assert [state["tick"] for state in states] == sorted([*range(1, TICKS + 1), RECONNECT_AT])
        assert states[RECONNECT_AT - 1] == states[RECONNECT_AT]
        assert states[RECONNECT_AT]["events"]
    assert checksum == await native_checksum(rules) is not None
