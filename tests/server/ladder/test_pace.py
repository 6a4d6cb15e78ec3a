import asyncio
from contextlib import suppress

from bench.course import simulated_seats
from fogline.engine import Plan, PlanRejected
from fogline.protocol import enter
from fogline.server.ladder.matchmaking import SETTLED_MATCHES, Candidate, Matchmaker
from fogline.server.ratings import Skill
from tests.live import running

SMALL = {"base": "contest", "map": {"radius": 8, "start_distance": 5}}


def test_a_version_plays_at_full_speed_and_then_three_an_hour():
    first_hour, eleven_hours = simulated_seats(10, 1, 1), simulated_seats(10, 11, 1)
    for name, matches in first_hour.items():
        assert SETTLED_MATCHES <= matches <= SETTLED_MATCHES + 10
        assert 28 <= eleven_hours[name] - matches <= 32


def test_only_an_uncertain_entrant_calls_on_one_that_rests():
    matchmaker, settled = Matchmaker(2, 3), Candidate(Skill(), 60, False, 0, is_settled=True)
    for _ in range(2):
        matchmaker.note_match(["ada", "lin"], 0)
    assert not list(matchmaker.next_matches({"ada": settled, "lin": settled, "cyd": settled}, 60))
    online = {"ada": settled, "cyd": settled._replace(is_settled=False)}
    assert list(matchmaker.next_matches(online, 60)) == [["cyd", "ada"]]


async def test_new_rules_make_ratings_uncertain_and_restart_full_speed(monkeypatch):
    monkeypatch.setattr("fogline.server.ladder.running.SETTLED_MATCHES", 5)

    async def compete(signed_up):
        async with enter(signed_up["url"], signed_up["token"]) as entrant:
            async for match in entrant:
                async with match.connect() as seat:
                    async for _ in seat:
                        with suppress(PlanRejected):  # The ladder closes in mid-match.
                            await seat.submit(Plan())
                await match.result()

    async def uncertainties_after(matches):
        while True:
            if (ladder := (await live.public.get(path)).json())["matches"] >= matches:
                return [row["uncertainty"] for row in ladder["ranking"]]
            await asyncio.sleep(0.02)

    path, settings = "/api/ladders/class", {"ticks": 1, "rules": SMALL}
    async with running() as live, asyncio.TaskGroup() as players:
        body = {"name": "class", "settings": settings, "matches_per_hour": 0.01}
        await live.admin.post("/api/ladders", json=body)
        for name in ("ada", "lin"):
            signed_up = await live.admin.post(f"{path}/entrants", json={"name": name})
            players.create_task(compete(signed_up.json()))
        settled = await uncertainties_after(5)
        await live.admin.post(f"{path}/pause")
        await live.admin.patch(path, json={"settings": {"tick_seconds": 9}})
        assert await uncertainties_after(0) == settled
        await live.admin.patch(path, json={"settings": {"rules": "contest"}})
        assert await uncertainties_after(0) == [Skill().uncertainty] * 2 != settled
        await live.admin.post(f"{path}/resume")
        await uncertainties_after(10)
        await live.admin.post(f"{path}/close")
