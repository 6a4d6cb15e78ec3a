import pytest

from fogline.protocol import ConnectionFailed, End, connect, watch
from fogline.protocol.client.reconnecting import is_loopback
from tests.live import eventually
from tests.mock_server import sending, welcome


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "127.8.9.10", "[::1]"])
def test_loopback_addresses_are_recognised(host):
    assert is_loopback(f"ws://{host}:1/")


@pytest.mark.parametrize("host", ["127.example.org", "localhost.example.org", "192.0.2.1"])
def test_a_name_that_only_looks_like_loopback_is_not(host):
    assert not is_loopback(f"ws://{host}:1/")


@pytest.mark.parametrize("client", [connect, watch])
@pytest.mark.parametrize(
    ("rules", "named"),
    [
        ({"revision": 99}, "revision 99"),
        ({"name": "chess", "base": "chess"}, "'chess'"),
        ({"shot_range": 99}, "'classic'"),
    ],
)
async def test_rules_that_the_client_does_not_know_are_refused(client, rules, named):
    async with sending(welcome(**rules)) as match:
        with pytest.raises(ConnectionFailed, match=f"UNKNOWN_RULES.*{named}.*upgrade Fogline"):
            await client(match).__aenter__()


@pytest.mark.parametrize("client", [connect, watch])
async def test_a_client_that_nobody_iterates_keeps_only_the_latest_events(client):
    frame = {"player": "red", "resources": 0, "beacon": {"position": [0, 0]}, "standings": []}
    frame["events"] = [["UNIT_DAMAGED"]] * 1000
    frames = [frame | {"type": "diff" if n > 1 else "snapshot", "tick": n} for n in range(1, 41)]
    end = End("STOPPED", 40, [], "seed")
    async with sending(welcome(), *frames, end) as match, client(match) as reader:

        async def has_ended():
            return reader.result

        await eventually(has_ended)
        [newest] = [item async for item in reader]
    assert (newest.tick, len(newest.events)) == (40, 11_000)
    assert {event.tick for event in newest.events} == set(range(29, 40))
