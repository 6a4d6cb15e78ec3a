"""What a hosted ladder costs over the weeks of a course."""

import asyncio
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import psutil

from bench.sections import Row
from fogline.scripts.common.admin_client import Admin
from fogline.scripts.common.runtime import run
from fogline.scripts.embedded_server import serving
from fogline.scripts.swarm.server_under_test import own_server
from fogline.server.ladder.matchmaking import SETTLED_MATCHES, Candidate, Matchmaker
from fogline.server.ladder.settings import LadderRequest
from fogline.server.ratings import Skill

_DEFAULT, _MATCH_SECONDS, _SIX_WEEKS_HOURS = LadderRequest(""), 30, 6 * 7 * 24


def six_weeks() -> Iterator[Row]:
    """The database of a default ladder after six weeks, with 40 entrants and nothing deleted"""
    with tempfile.TemporaryDirectory() as folder:
        database = Path(folder, "fogline.db")
        run(_play(database, 0))
        empty = database.stat().st_size
        played = run(_play(database, 12))
        size = (database.stat().st_size - empty) // played
    yield "Versions each", "Matches", "Bytes per match", "GB"
    for versions in (1, 20):
        matches = simulated_seats(40, _SIX_WEEKS_HOURS, versions).total() // 2
        yield versions, matches, size, matches * size / 1e9


def simulated_seats(entrants: int, hours: float, versions: int) -> Counter[str]:
    """Each entrant's matches, on a fake clock. New versions come one by one, which costs most."""
    matchmaker, seconds = Matchmaker(2, _DEFAULT.matches_per_hour), round(3600 * hours)
    names, played, earlier = [str(n) for n in range(entrants)], Counter[str](), Counter[str]()
    free_since, skill, handed_in = dict.fromkeys(names, 0), Skill(), 0
    for now in range(0, seconds, _MATCH_SECONDS):
        if handed_in < entrants * (versions - 1) * now // seconds:
            name, handed_in = names[handed_in % entrants], handed_in + 1
            earlier[name] = played[name]
        online = {
            n: Candidate(
                skill, played[n], False, since, True, played[n] - earlier[n] >= SETTLED_MATCHES
            )
            for n, since in free_since.items()
        }
        for seating in list(islice(matchmaker.next_matches(online, now), _DEFAULT.max_matches)):
            matchmaker.note_match(seating, now)
            played.update(seating)
            free_since.update(dict.fromkeys(seating, now + _MATCH_SECONDS))
    return played


async def _play(database: Path, matches: int) -> int:
    """Between the strongest built-in bots, since large armies make long plans."""
    name, played, bots = f"bench{matches}", 0, ["veteran", "champion", "raider"] if matches else []
    async with (
        serving(0, db=str(database)) as (server, _),
        Admin(server.url, server.admin_token) as admin,
    ):
        await admin.ladder("POST", body={"name": name, "house_bots": bots})
        while played < matches:
            await asyncio.sleep(0.1)
            played = (await admin.ladder("GET", name))["matches"]
    return played


def waiting() -> Iterator[Row]:
    """What 200 hosted entrants cost their server while they wait, each with a good hand-in"""
    yield "Child processes", "Memory per entrant, KB"
    yield run(_waiting(200))


async def _waiting(entrants: int) -> Row:
    async with own_server() as admin:
        [server] = (child for child in psutil.Process().children() if "serve" in child.cmdline())
        await admin.ladder("POST", body={"name": "bench", "hosted": True})
        await admin.ladder("POST", "bench", "pause")
        before = server.memory_info().rss
        for name in (f"entrant_{number}" for number in range(entrants)):
            await admin.ladder("POST", "bench", "entrants", body={"name": name})
            path = f"/api/ladders/bench/hand-ins?name=bot.py&entrant={name}"
            await admin.request("POST", path, b"def act(view): pass")
        checked = 0
        while checked < entrants:
            await asyncio.sleep(1)
            checked = sum(row["hosted"] for row in (await admin.ladder("GET", "bench"))["ranking"])
        await asyncio.sleep(10)  # The last check's process ends once it has been idle.
        return len(server.children()), (server.memory_info().rss - before) / entrants / 1000
