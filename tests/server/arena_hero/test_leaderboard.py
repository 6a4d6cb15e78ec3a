from fogline.engine import Standing
from fogline.server.arena_hero.leaderboard import leaderboard
from tests.boards import piece, scenario, uid
from tests.live import running
from tests.server.arena_hero.agent import Agent, outcome

PATH = "/api/v1/leaderboard"


def test_equal_scores_share_a_rank_in_order_of_name_and_zeros_are_left_out():
    damage = {"dan": 1, "cat": 5, "eve": 0, "bob": 5, "ann": 9}
    board = leaderboard([Standing(1, name, 0, 0, score, 3) for name, score in damage.items()])
    rows = [tuple(row.values()) for row in board["damage_dealt"]]
    assert rows == [(1, "ann", 9), (2, "bob", 5), (2, "cat", 5), (4, "dan", 1)]


def test_a_ranking_ends_at_100():
    board = leaderboard([Standing(1, f"bot{n}", 0, n, 0, 0) for n in range(150)])
    scores = [row["score"] for row in board["core_destruction_participations"]]
    assert scores == list(range(149, 49, -1))


async def test_the_match_is_named_by_the_path_or_a_token_or_by_being_the_only_one():
    held = scenario({"red": [piece(1, "CORE", (0, 0))], "blue": []}, beacon={"carrier_id": uid(1)})
    board = {
        "beacon_ticks_held": [{"rank": 1, "username": "red", "score": 1}],
        "damage_dealt": [],
        "core_destruction_participations": [],
    }
    async with running() as live:
        match = await live.duel(scenario=held)
        red = Agent(match, "red")
        wire = await red.connect()
        await red.post(1)
        await wire.next("state")
        only = await live.public.get(PATH)
        assert outcome(only) == (200, board)
        assert only.headers["Cache-Control"] == "public, max-age=15"
        await live.duel()
        assert (await live.public.get(PATH)).json()["error"] == "MATCH_REQUIRED"
        assert (await live.public.get(PATH, headers=red.headers())).json() == board
        await match.post("stop")
        assert (await live.public.get(f"/matches/{match.id}{PATH}")).json() == board
        assert (await live.public.get(f"/matches/none{PATH}")).status_code == 404
