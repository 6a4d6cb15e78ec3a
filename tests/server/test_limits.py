import asyncio
import contextlib
import gc
import json
import socket
import sys

import msgpack
import pytest
import websockets
from websockets.server import ServerProtocol

from fogline.server import Limits, Server
from tests.live import clients_of, eventually, running, step
from tests.server.arena_hero.agent import Agent

pytestmark = pytest.mark.asyncio(loop_scope="module")
KIB = 1024


@contextlib.asynccontextmanager
async def beside_a_match(live):
    """Shows afterwards that a match on the same server still plays."""
    red = await (await live.duel()).play("red")
    yield
    assert (await red.plan(1, step("DOWN")))["type"] == "ack"
    assert (await red.next("diff"))["tick"] == 2


def plan_with(**fields):
    return msgpack.packb({"type": "plan", "tick": 1} | fields)


UNREADABLE_FRAMES = {
    "empty": b"",
    "truncated": plan_with()[:-2],
    "trailing bytes": plan_with() + b"\x01",
    "deep": b"\x91" * 3000,
    "deep JSON": "[" * 3000,
    "huge list": b"\xdd\xff\xff\xff\xff",
    "huge map": b"\xdf\xff\xff\xff\xff",
    "huge string": b"\xdb\xff\xff\xff\xff",
    "not a map": b"\x05",
    "repeated key": b"\x83" + plan_with()[1:] + b"\xa4tick\x01",
    "repeated JSON key": '{"type": "plan", "tick": 1, "tick": 1}',
}
BAD_FRAMES = UNREADABLE_FRAMES | {
    "bool tick": plan_with(tick=True),
    "NaN tick": plan_with(tick=float("nan")),
    "unsigned tick": plan_with(tick=2**64 - 1),
    "2**64 tick": json.dumps({"type": "plan", "tick": 2**64}),
    "numeric final": plan_with(final=1),
    "long ref": plan_with(ref="r" * 65),
    "unknown key": plan_with(surprise=1),
    "unknown type": plan_with(type=["plan"]),
}


@pytest.mark.parametrize("kind", BAD_FRAMES)
async def test_a_bad_frame_is_malformed_and_only_closes_a_socket_before_hello(live, kind):
    match, frame = await live.duel(), BAD_FRAMES[kind]
    red, stranger = await match.play("red"), await live.open(match.url())
    await stranger.socket.send(frame)
    assert await stranger.closed() == (
        1008,
        "MALFORMED" if kind in UNREADABLE_FRAMES else "HELLO_EXPECTED",
    )
    await red.socket.send(frame)
    assert (await red.next())["error"] == "MALFORMED"
    await red.plan(1)
    assert (await red.next())["tick"] == 2


async def test_a_frame_may_have_256_kib_after_hello_and_4_kib_before(live):
    async with beside_a_match(live):
        match = await live.duel()
        red, stranger = await match.play("red"), await live.open(match.url())
        await red.socket.send(bytes(256 * KIB))
        assert (await red.next())["error"] == "MALFORMED"
        for wire, size in ((red, 256 * KIB), (stranger, 4 * KIB)):
            await wire.socket.send(bytes(size + 1))
            assert (await wire.closed())[0] == 1009


@pytest.mark.parametrize("role", ["watch", "replay"])
async def test_a_spectators_frame_may_have_4_kib(live, role):
    match = await live.duel()
    if role == "replay":
        await match.post("stop")
    wire = await match.hello(role, match.watch_token)
    await wire.next("welcome")
    await wire.socket.send(bytes(4 * KIB + 1))
    assert (await wire.closed())[0] == 1009


async def test_a_text_frame_that_is_not_utf_8_closes_the_socket(live):
    red = await (await live.duel()).play("red")
    await red.socket.send(b'{"type": "\xff"}', text=True)
    assert await red.closed() == (1007, "INVALID_UTF8")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"tick": "\xff"}', "not utf-8"),
        (b'{"k":' * 70 + b"1" + b"}" * 70, "nested too deeply"),
        (b"[" + b"{}," * 9000 + b"{}]", "more values"),
    ],
    ids=["not text", "deep", "dense"],
)
async def test_the_gateway_reads_only_text_of_a_plausible_shape(live, body, cause):
    answer = (await Agent(await live.duel(), "red").send(body)).json()
    assert (answer["error"], cause in answer["message"]) == ("INVALID_JSON", True)


@pytest.mark.parametrize(
    "wrong",
    [
        {"frame_bytes": 0},
        {"connections": "9"},
        {"ping_seconds": float("nan")},
        {"public_cpu_share": 30},
    ],
)
async def test_limits_check_themselves(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        Limits(**wrong)


async def test_fragments_are_put_together_and_count_as_one_frame(live):
    red = await (await live.duel()).play("red")
    await red.socket.send([plan_with()[:3], plan_with()[3:]])
    assert (await red.next())["type"] == "ack"
    with contextlib.suppress(websockets.ConnectionClosed):
        await red.socket.send([bytes(100 * KIB)] * 3)
    assert (await red.closed())[0] == 1009


async def test_a_body_over_its_limit_is_refused_with_or_without_a_length(live):
    async def undeclared():
        yield b" " * (4 * KIB + 1)

    path = f"/api/matches/{(await live.match(open=True)).id}/players"
    for response in (
        await live.public.post(path, content=undeclared()),
        await live.admin.post("/api/matches", content=b" " * (16 * KIB * KIB + 1)),
    ):
        assert (response.status_code, response.json()["error"]) == (413, "TOO_LARGE")
    assert (await live.admin.post("/api/matches", content=b" " * 999_999 + b"{}")).is_success


@pytest.mark.parametrize(
    ("frame", "error"),
    [
        (msgpack.packb({"type": "resync"}), "RATE_LIMITED"),
        (plan_with(tick=9), "COMMAND_RATE_LIMITED"),
        (b"\xc1", "MALFORMED"),
    ],
)
async def test_a_flood_is_refused_and_then_closed(live, frame, error):
    async with beside_a_match(live):
        red = await (await live.duel()).play("red")
        masked = bytes([0x82, 0x80 | len(frame)]) + bytes(4) + frame
        red.socket.transport.write(masked * 3000)
        assert await red.closed() == (1008, "RATE_LIMITED")
        assert red.heard[-1]["error"] == error


async def test_open_joins_are_rate_limited_but_not_the_admins():
    async with running({"joins_per_second": 0.001}) as live:
        match = await live.match(open=True)
        path = f"/api/matches/{match.id}/players"
        first, second = [await live.public.post(path, json={"name": n}) for n in ("one", "two")]
        assert (first.status_code, second.status_code) == (201, 429)
        assert second.json()["error"] == "RATE_LIMITED"
        await match.join("two")


async def test_a_player_has_at_most_eight_sockets(live):
    match = await live.duel()
    wires = [await match.play("red") for _ in range(8)]
    ninth = await match.hello("play", match.tokens["red"])
    assert await ninth.closed() == (1013, "TOO_MANY_CONNECTIONS")
    await wires[0].socket.close()
    assert (await match.play("red")).heard[-1]["tick"] == 1


async def test_a_server_that_is_full_of_players_refuses_the_newcomer():
    async with running({"connections": 1}) as live, beside_a_match(live):
        wire = await live.open((await live.duel()).url())
        assert await wire.closed() == (1013, "SERVER_FULL")


async def test_a_client_that_never_finishes_a_request_is_told_so():
    async with running({"hello_seconds": 0.2}) as live:
        streams = [await asyncio.open_connection("127.0.0.1", live.port) for _ in range(2)]
        streams[1][1].write(b"GET /healthz HTTP/1.1\r\nHo")
        for reader, writer in streams:
            head, body = (await asyncio.wait_for(reader.read(), 20)).split(b"\r\n\r\n")
            assert (head.split()[1], json.loads(body)["error"]) == (b"408", "REQUEST_TIMEOUT")
            writer.close()


async def test_a_client_that_never_reads_is_dropped_after_a_bounded_amount():
    async with running({"messages_per_second": 10**6}) as live, beside_a_match(live):
        match = await live.duel()
        narrow = socket.socket()
        narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 * KIB)
        narrow.connect(("127.0.0.1", live.port))
        deaf = await live.open(match.url("watch"), sock=narrow)
        await deaf.send("hello", version=1, token=match.watch_token)
        snapshot_bytes = len(msgpack.packb(await deaf.next("snapshot")))
        deaf.socket.transport.pause_reading()
        for _ in range(10 * KIB * KIB // snapshot_bytes):
            await deaf.send("resync")
        await eventually(lambda: live.metric('"TOO_SLOW"'))
        # The kernel's own buffer takes up to half a MiB beside the limit.
        assert KIB * KIB < await live.metric("sent_bytes") < 2 * KIB * KIB


SERVER_WITH_FEW_FILES = """
import asyncio, resource, sys, uvloop
from fogline.server import serve

async def main():
    async with serve(admin_token="admin") as server:
        print(server.url, file=sys.stderr, flush=True)
        await asyncio.to_thread(sys.stdin.read)

resource.setrlimit(resource.RLIMIT_NOFILE, (40, 100))
uvloop.run(main())
"""


@pytest.mark.skipif(sys.platform == "win32", reason="there is no limit on files to lower")
async def test_at_the_file_limit_a_crowd_makes_room_and_matches_go_on():
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", SERVER_WITH_FEW_FILES, stdin=pipe, stderr=pipe
    )
    try:
        url = (await process.stderr.readline()).decode().strip()
        async with clients_of(Server(url, "admin")) as live:
            match = await live.duel()
            async with beside_a_match(live):
                # More than the soft limit has room for.
                oldest, *_ = [await match.watch() for _ in range(36)]
                assert await oldest.closed() == (1013, "SERVER_FULL")
                crowd = []
                for _ in range(60):  # One at a time, so that the server has a file to accept with.
                    crowd.append(await asyncio.open_connection("127.0.0.1", live.port))
                    crowd[-1][1].write(b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n")
                    assert b" 200 " in await crowd[-1][0].readuntil(b"}")
                assert await crowd[0][0].read() == b""
                async with clients_of(Server(url, "admin")) as organiser:
                    await (await organiser.duel()).play("blue")
                # And all at once, which runs the process out of files.
                flood = [socket.create_connection(("127.0.0.1", live.port)) for _ in range(150)]
            for connection in (*(writer for _, writer in crowd), *flood):
                connection.close()
    finally:
        process.kill()
        await process.wait()


async def test_a_closed_socket_frees_its_buffers_without_the_garbage_collector():
    async def none_is_left():
        return not any(
            type(thing) is ServerProtocol for thing in gc.get_objects() if id(thing) not in earlier
        )

    held = [thing for thing in gc.get_objects() if type(thing) is ServerProtocol]
    earlier = set(map(id, held))
    gc.disable()
    try:
        async with running() as live:
            match = await live.duel()
            red, blue = await match.play("red"), await match.play("blue")
            await red.socket.close()
            await blue.socket.send(bytes(300 * KIB))
            assert (await blue.closed())[0] == 1009
            await eventually(none_is_left)
    finally:
        gc.enable()
