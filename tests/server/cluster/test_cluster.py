"""Two real server processes on a real PostgreSQL."""

import asyncio
import json
import signal
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime

import pytest

from fogline.protocol import PlanRejected, connect, watch
from fogline.scripts.bots import BUILT_IN
from fogline.scripts.common.admin_client import Admin
from fogline.scripts.common.runtime import Failure
from fogline.server import Replay
from tests.commands import FOGLINE, PATIENCE_SECONDS, ServerProcess, environment

LEASE_SECONDS = 4
TOKEN = "the-admin"
NAMES = ("farmer", "random")
BEAT = {"ticks": 0, "tick_seconds": 0.1, "starting_units": 3, "spectator_delay": 0}


@pytest.fixture
def database(postgres):
    return postgres.new_database()


@pytest.fixture
def nodes(database, tmp_path):
    flags = "--db", database, "--admin-token", TOKEN, "--limit-lease-seconds", LEASE_SECONDS
    flags += "--limit-checkpoint-ticks", 10
    with ServerProcess(tmp_path, *flags) as first, ServerProcess(tmp_path, *flags) as second:
        yield first, second


async def until(is_true):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not is_true():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


def events(node, name):
    lines = [json.loads(line) for line in node.log.read_text().splitlines()]
    return [line for line in lines if line["event"] == name]


class Game:
    """A match whose players know these nodes, and remember all that they saw and were promised."""

    def __init__(self):
        self.views, self.acknowledged, self.tick = defaultdict(list), {}, 0

    async def begin(self, *nodes):
        async with Admin(nodes[0].url, TOKEN) as admin:
            self.id = (await admin.create(BEAT))["id"]
            self.tokens = {name: (await admin.register(self.id, name))["token"] for name in NAMES}
        # Each player starts at another node, so that one of them is at the wrong one.
        urls = [f"{node.url}/matches/{self.id}/play" for node in nodes]
        self.playing = asyncio.gather(self._play(NAMES[0], urls), self._play(NAMES[1], urls[::-1]))
        await self.go_on()
        return self

    async def go_on(self, ticks=12):
        goal = self.tick + ticks
        await until(lambda: self.tick >= goal or self.playing.done())
        assert not self.playing.done(), self.playing.result()

    async def check(self, node):
        """Stop the match, and hold its replay against what the players were told."""
        async with Admin(node.url, TOKEN) as admin:
            await admin.control(self.id, "stop")
            (path := node.folder / self.id).write_bytes(await admin.replay(self.id))
        assert {result.reason for result in await self.playing} == {"STOPPED"}
        for moment in Replay(path):
            for name in NAMES:
                for seen in self.views.pop((moment.tick, name), []):
                    assert (seen.objects, seen.resources) == (
                        moment.view(name).objects,
                        moment.view(name).resources,
                    )
                promised = self.acknowledged.pop((moment.tick, name), None)
                is_last = moment.tick > (await self.playing)[0].ticks
                assert is_last or promised in (None, moment.plan(name))
        assert (self.views, self.acknowledged) == ({}, {})

    async def _play(self, name, urls):
        bot = BUILT_IN[name]("0")
        async with connect(urls, self.tokens[name]) as seat:
            async for view in seat:
                self.views[view.tick, name].append(view)
                with suppress(PlanRejected):
                    await seat.submit(plan := bot.act(view))
                    self.acknowledged[view.tick, name] = plan
                    self.tick = max(self.tick, view.tick)
            return seat.result


def owner_first(nodes, game):
    return sorted(nodes, key=lambda node: game.id not in node.log.read_text())


async def test_matches_are_spread_and_any_node_answers_for_any(nodes):
    first, second = nodes
    games = [await Game().begin(first, second) for _ in range(2)]
    assert [len(events(node, "match created")) for node in nodes] == [1, 1]
    for node in nodes:
        async with Admin(node.url, TOKEN) as admin:
            listed = (await admin.request("GET", "/api/matches")).json()["matches"]
            assert [match["status"] for match in listed] == ["running"] * 2
            for game in games:
                seat = await admin.register(game.id, f"late_{node.port}")
                assert seat["url"].startswith(f"ws://127.0.0.1:{node.port}/")
                async with watch(f"{node.url}/matches/{game.id}/watch") as spectator:
                    assert (await anext(spectator)).tick > 1
            with pytest.raises(Failure, match="UNKNOWN_MATCH"):
                await admin.summary("nothing")
    for game in games:
        await game.check(second)


async def test_the_matches_of_a_killed_node_go_on_under_a_swarm(nodes, postgres):
    survivor, victim = nodes
    load = "--players", "40", "--matches", "4", "--ticks", "40", "--tick-seconds", "0.2"
    swarm = await asyncio.create_subprocess_exec(
        *(*FOGLINE, "swarm", "--server", survivor.url, *load, "--keep", "--json"),
        env=environment(FOGLINE_ADMIN_TOKEN=TOKEN),
        stdout=asyncio.subprocess.PIPE,
    )
    await until(lambda: sum(len(events(node, "match started")) for node in nodes) == 4)
    games = [await Game().begin(survivor, victim) for _ in range(2)]
    lost = {line["match"] for line in events(victim, "match created")}
    assert len(lost) == 3

    victim.stop(signal.SIGKILL)
    killed_at = datetime.now(UTC)
    for game in games:
        await game.go_on()
    figures = json.loads((await swarm.communicate())[0])
    assert (swarm.returncode, figures["desyncs"], figures["clients_lost"]) == (0, 0, {})
    recovered = {line["match"]: line["timestamp"] for line in events(survivor, "match recovered")}
    assert recovered.keys() == lost
    # The promise is in lease periods, and all but a moment of it is waiting for the lease.
    assert (
        datetime.fromisoformat(max(recovered.values())) - killed_at
    ).total_seconds() < 2 * LEASE_SECONDS

    for game in games:
        await game.check(survivor)
    async with Admin(survivor.url, TOKEN) as admin:
        for match in (await admin.request("GET", "/api/matches")).json()["matches"]:
            (path := survivor.folder / "replay").write_bytes(await admin.replay(match["id"]))
            assert len(list(Replay(path))) == match["ticks"] + 1


async def test_an_owner_frozen_past_its_lease_gives_no_tick_a_second_result(nodes):
    # The second node twice, or its player would next try the frozen one, for 10 s.
    game = await Game().begin(*nodes, nodes[1])
    owner, survivor = owner_first(nodes, game)
    async with connect(f"{owner.url}/matches/{game.id}/play", game.tokens["farmer"]) as loyal:
        owner.process.send_signal(signal.SIGSTOP)
        await until(lambda: events(survivor, "match recovered"))
        await game.go_on()
        owner.process.send_signal(signal.SIGCONT)
        woken_at = game.tick
        async for view in loyal:
            game.views[view.tick, "farmer"].append(view)
            if view.tick > woken_at + 5:
                break
    assert events(owner, "the match has passed to another node")
    await game.check(owner)


async def test_a_restart_of_the_database_loses_nothing(nodes, postgres):
    game = await Game().begin(*nodes)
    owner, _ = owner_first(nodes, game)
    await asyncio.to_thread(postgres.stop)
    await until(lambda: events(owner, "cannot write; the match waits"))
    acknowledged = len(game.acknowledged)
    await until(lambda: all("cannot renew its lease" in node.log.read_text() for node in nodes))
    assert len(game.acknowledged) == acknowledged
    await asyncio.to_thread(postgres.start)
    await game.go_on()
    await game.check(nodes[0])


async def test_a_rolling_restart_ends_no_match_and_waits_for_no_lease(database, tmp_path):
    flags = "--db", database, "--admin-token", TOKEN, "--limit-lease-seconds", 3600
    with ServerProcess(tmp_path, *flags) as first, ServerProcess(tmp_path, *flags) as second:
        games = [await Game().begin(first, second) for _ in range(2)]
        for node in (first, second):
            assert await asyncio.to_thread(node.stop) == 0
            for game in games:
                await game.go_on(3)
            await asyncio.to_thread(node.start)
        for game in games:
            await game.check(second)
