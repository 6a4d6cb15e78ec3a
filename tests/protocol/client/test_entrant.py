from urllib.parse import urlsplit

import pytest

from fogline.engine.rulesets import CONTEST
from fogline.protocol import ConnectionFailed, enter
from tests.mock_ladder import CLOSED, LOST, READY, assigned, result, scripted


async def test_lost_sockets_neither_lose_nor_repeat_a_match_or_a_result():
    async with (
        scripted(
            [result("old"), READY, LOST],
            [result("old"), READY, assigned("one"), LOST],
            [result("old"), assigned("one"), LOST],
            [result("one"), READY, assigned("two"), result("two"), READY, CLOSED],
        ) as url,
        enter(url, "token") as entrant,
    ):
        played = [(match.id, await match.result()) async for match in entrant]
    assert played == [("one", result("one")), ("two", result("two"))]
    assert (entrant.status, entrant.connections, entrant.rules) == ("closed", 4, CONTEST)


async def test_links_keep_a_proxys_sub_path():
    async with scripted([READY, assigned("one"), CLOSED]) as url, enter(url, "token") as entrant:
        match = await anext(entrant)
    base = url.removesuffix("/ladders/cup/play").removeprefix("ws")
    assert base.endswith("/sub")
    assert match.url == f"ws{base}/matches/one/play"
    assert match.replay_url == f"http{base}/matches/one/replay"
    assert (entrant.server_url, entrant.page_url) == (f"http{base}", f"http{base}/ladders/cup")


async def test_after_a_failover_the_replay_is_on_the_node_that_is_left():
    async with (
        scripted([READY, assigned("one"), LOST]) as first,
        scripted([result("one"), CLOSED]) as second,
        enter([first, second], "token") as entrant,
    ):
        await (match := await anext(entrant)).result()
    assert urlsplit(match.replay_url).port == urlsplit(second).port


async def test_a_refusal_ends_the_wait_for_a_result_and_is_raised():
    script = [READY, assigned("one"), (1008, "REPLACED")]
    async with scripted(script) as url, enter(url, "token") as entrant:
        assert await (await anext(entrant)).result() is None
        with pytest.raises(ConnectionFailed, match="another client"):
            await anext(entrant)


def test_a_matchs_address_is_no_ladder():
    with pytest.raises(ConnectionFailed, match="does not end in /ladders/NAME/play"):
        enter("ws://127.0.0.1/matches/a/play", "token")
