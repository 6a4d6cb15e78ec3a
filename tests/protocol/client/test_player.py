import asyncio
import contextlib
import pickle

import pytest

from fogline.engine import Game, Plan
from fogline.engine.geometry.grid import HEX, disc
from fogline.protocol import ConnectionFailed, PlanRejected, connect
from tests.boards import hex_scenario, move_to, piece, plan
from tests.live import eventually, running, step

pytestmark = pytest.mark.asyncio(loop_scope="module")


class Relay:
    """Stands between a client and the server, to lose data and cut connections."""

    def __init__(self, port):
        self.port, self.writers = port, []
        self.swallows, self.swallowed = False, asyncio.Event()

    async def carry(self, reader, writer):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self.port)
        self.writers += [writer, to_server]
        await asyncio.gather(self._pipe(reader, to_server), self._pipe(from_server, writer))

    async def _pipe(self, reader, writer):
        with contextlib.suppress(OSError), contextlib.closing(writer):
            while data := await reader.read(65536):
                if self.swallows:
                    self.swallowed.set()
                else:
                    writer.write(data)

    def cut(self):
        self.swallows = False
        while self.writers:
            self.writers.pop().transport.abort()


@contextlib.asynccontextmanager
async def relayed(match):
    relay = Relay(match.live.port)
    async with await asyncio.start_server(relay.carry, "127.0.0.1", 0) as server:
        port = server.sockets[0].getsockname()[1]
        url = f"ws://127.0.0.1:{port}/matches/{match.id}/play"
        async with asyncio.timeout(20), connect(url, match.tokens["red"]) as seat:
            yield relay, seat


async def test_a_seat_plays_typed_plans_to_the_end(live):
    match, positions = await live.duel(ticks=3), []
    async with connect(match.url(), match.tokens["red"]) as seat:
        async for view in seat:
            positions.append(view.workers[0].position)
            assert pickle.loads(pickle.dumps(view)) == Game.from_view(view).view("red") == view
            plan = Plan()
            plan.move(view.workers[0], "DOWN")
            await seat.submit(plan)
    assert positions == [(10, 11), (10, 12), (10, 13)]
    assert (seat.status, seat.result.reason, seat.result.ticks) == ("finished", "COMPLETED", 3)


@pytest.mark.parametrize(
    ("plan", "error"),
    [
        (step("SIDEWAYS"), "INVALID_COMMAND"),
        ({"units": {}}, "MALFORMED"),
        ({"unit_actions": {1: {}}}, "MALFORMED"),
        ({"unit_actions": object()}, "MALFORMED"),
        (None, "MALFORMED"),
    ],
)
async def test_a_bad_plan_raises_and_the_seat_goes_on(live, plan, error):
    match = await live.duel()
    async with connect(match.url(), match.tokens["red"]) as seat:
        await anext(seat)
        with pytest.raises(PlanRejected, match=error):
            await seat.submit(plan)
        await seat.submit({})
        assert (await anext(seat)).tick == 2


async def test_a_lost_plan_is_sent_again_and_its_tick_is_not_yielded_twice(live):
    async with relayed(await live.duel()) as (relay, seat):
        assert (await anext(seat)).tick == 1
        relay.swallows = True
        submitting = asyncio.create_task(seat.submit(step("DOWN")))
        await relay.swallowed.wait()
        relay.cut()
        await submitting
        view = await anext(seat)
        assert (view.tick, view.workers[0].position) == (2, (10, 12))


async def test_of_two_lost_plans_only_the_newer_is_sent_again(live):
    async with relayed(await live.duel()) as (relay, seat):
        await anext(seat)
        relay.swallows = True
        older, newer = (asyncio.create_task(seat.submit(step(way))) for way in ("DOWN", "LEFT"))
        await relay.swallowed.wait()
        relay.cut()
        with pytest.raises(PlanRejected, match="REPLACED"):
            await older
        await newer
        assert (await anext(seat)).workers[0].position == (9, 11)


async def test_a_stalled_reader_gets_the_newest_tick_with_the_skipped_events(live):
    match = await live.duel(ticks=4)
    async with connect(match.url(), match.tokens["red"]) as seat:
        await anext(seat)
        other = await match.play("red")
        for tick in (1, 2, 3, 4):
            await other.plan(tick, step("DOWN"))
            await other.next("diff", "end")

        async def has_ended():
            return seat.result

        await eventually(has_ended)
        [view] = [view async for view in seat]
    moves = [event.tick for event in view.events if event.event_type == "UNIT_MOVE_SUCCEEDED"]
    assert (view.tick, moves) == (4, [1, 2, 3])


@pytest.mark.parametrize("is_cut_off", [False, True])
async def test_cells_explored_in_skipped_ticks_are_new_in_the_next_view(live, is_cut_off):
    board = hex_scenario({"red": [piece(1, "WORKER", (0, 0))], "blue": []}, explored=[])
    match = await live.duel(scenario=board, rules="frontier")
    async with relayed(match) as (relay, seat):
        first = await anext(seat)
        relay.swallows = is_cut_off
        other = await match.play("red")
        for tick in (1, 2, 3):
            await other.plan(tick, plan({1: move_to((0, 12))}))
            await other.next("diff")
        if is_cut_off:
            relay.cut()
        # The answer comes after the frames, so they have all been read by then.
        with pytest.raises(PlanRejected, match="TICK_MISMATCH"):
            await seat.submit({})
        view = await anext(seat)
    seen = {(q, r + dr) for dr in range(10) for q, r in disc(HEX, 3)}
    assert view.newly_explored == tuple(sorted(seen - first.visible))


async def test_a_wrong_token_or_address_fails_at_once_and_by_name(live):
    match = await live.duel()
    for url, reason in [
        (match.url(), "UNAUTHORIZED"),
        (match.url().replace(match.id, "nothing"), "UNKNOWN_MATCH"),
        ("nonsense", "BAD_URL"),
    ]:
        with pytest.raises(ConnectionFailed, match=reason):
            await connect(url, "wrong").__aenter__()


async def test_a_seat_gives_up_on_a_server_that_stays_away():
    async with contextlib.AsyncExitStack() as stack:
        async with running() as live:
            match = await live.duel()
            seat = connect(match.url(), match.tokens["red"], reconnect_seconds=0)
            await anext(await stack.enter_async_context(seat))
        with pytest.raises(ConnectionFailed, match="UNREACHABLE"):
            await anext(seat)


async def test_a_seat_taken_after_the_end_yields_nothing_and_has_the_result(live):
    match = await live.duel()
    await match.post("stop")
    async with connect(f"{match.url()}#token={match.tokens['red']}") as seat:
        assert [view async for view in seat] == []
    assert seat.result.reason == "STOPPED"
