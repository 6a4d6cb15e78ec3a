"""What earlier releases stored must open whole. These files are never made anew."""

import io
import shutil
import sqlite3
import tomllib
from contextlib import closing
from hashlib import sha256
from pathlib import Path
from zipfile import ZipFile

import psycopg
import pytest
import websockets

from fogline.engine.custom_rules import rules_from
from fogline.engine.scenario_runner import run_scenario
from fogline.engine.scenarios.schema import read_scenario
from fogline.protocol import connect
from fogline.scripts.common.admin_client import Admin
from fogline.server import Replay, serve
from tests.live import LiveMatch, Wire, clients_of

FIXTURES = Path(__file__).parent / "fixtures"
REPLAY_CHECKSUMS = {
    "replay-1-classic-1.fogline": "1:2e2cd902ecedefa2cd3271fd6bb9c6fb",
    "replay-1-contest-1.fogline": "1:03f714bef1bee83b418498d95a4f266f",
    "replay-1-crashed-1.fogline": "1:63ebe197eeca6561f8342d0e754583a6",
    "replay-1-custom-1.fogline": "1:c58ebf87e892445d6130519685928269",
    "replay-1-frontier-1.fogline": "1:a16652b763dacab7897ccb886ec1a066",
    "replay-1-hung-1.fogline": "1:667363f036160296dcb17fd1a69ca9fd",
    "replay-1-missed-1.fogline": "1:9ed1905a6283f1cfca5d95b0b497f554",
    "replay-1-modern-1.fogline": "1:6670cba3a92805d0e0d1ea29d30099fb",
    "replay-1-walled-1.fogline": "1:226697b5a89b48257ddca6dd87b9d87b",
    "replay-2-contest-2.fogline": "1:7a28a1427cdff709e41c4a3506a784ae",
    "replay-2-crashed-1.fogline": "1:5befd3c7597aea052e9b0ee236790702",
}

# The matches in database-1.db.
FINISHED, IN_ITS_LAST_TICK, IN_THE_LOBBY = "43a4ae405f", "f358c78413", "de3a96ae44"
TOKENS = "9af6d1adc26d1951cf949f2815037ee442a33caa", "5e6ddbd8703da7d222dedac584affd3669b2ea62"

# The matches in database-3.db: `modern` and `frontier`, paused nine ticks after a checkpoint.
PAUSED_CHECKSUMS = {
    "61a2aacb0d": "1:45d9ece61e8f362f393375bd3b06222d",
    "f18124d051": "1:05e40de7b90d96ab264b8a839d11f30c",
}

# The ladder in database-4.db: Bob was a no-show, marked a version, and is in a paused second match.
ENTRANT_TOKENS = {
    "ada": "5b659737508839425077a81947531a3b3cfa9493",
    "bob": "f1a4459381fcfe561e95f2213aeeff2196df0e5e",
}

# The hosted ladder in database-5.db keeps replays for 36,500 days. Ada's hand-in crashed twice.
HOSTED_TOKEN = "93104d34e9203c7023633731c0201a56db2bae3c"
HOSTED_MATCHES = "01111742af", "3bc7f9e27d"


@pytest.fixture
def database():
    return "database-1.db"


@pytest.fixture
def change():
    """SQL that makes the copy into another that the same release could have stored."""
    return ""


def copy_to_postgres(file, url):
    """The tables and rows as they are in `file`, with no later migration."""
    with closing(sqlite3.connect(file)) as source, psycopg.connect(url) as target:
        [(version,)] = source.execute("PRAGMA user_version")
        target.execute("CREATE TABLE migrations (version INTEGER PRIMARY KEY)")
        target.execute("INSERT INTO migrations SELECT generate_series(1, %s)", [version])
        parts = "SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL ORDER BY rowid"
        for kind, name, sql in source.execute(parts):
            target.execute(sql)
            for row in source.execute(f"SELECT * FROM {name}") if kind == "table" else ():
                target.execute(f"INSERT INTO {name} VALUES ({','.join(['%s'] * len(row))})", row)
    return url


@pytest.fixture(params=["sqlite", "postgres"])
async def server(request, tmp_path, database, change):
    copy = shutil.copy(FIXTURES / database, tmp_path)
    with closing(sqlite3.connect(copy)) as db:
        db.executescript(change)
    if request.param == "postgres":
        copy = copy_to_postgres(copy, request.getfixturevalue("postgres").new_database())
    async with serve(db=copy) as server:
        yield server


@pytest.fixture
async def admin(server):
    async with Admin(server.url, server.admin_token) as admin:
        yield admin


@pytest.mark.parametrize(("name", "checksum"), REPLAY_CHECKSUMS.items())
def test_a_replay_verifies(name, checksum):
    replay = Replay(FIXTURES / name)
    assert len(list(replay)) == replay.result.ticks + 1
    assert replay.result.checksum == checksum


@pytest.mark.parametrize(
    ("name", "order", "forfeits"),
    [
        ("replay-1-crashed-1.fogline", ["farmer", "leader"], {"leader": "CRASHED"}),
        ("replay-1-hung-1.fogline", ["farmer", "sleeper"], {"sleeper": "HUNG"}),
        ("replay-2-crashed-1.fogline", ["raider", "farmer", "leader"], {"leader": "CRASHED"}),
    ],
)
def test_a_replay_has_the_winner_that_was_announced(name, order, forfeits):
    result = Replay(FIXTURES / name).result
    assert [(row.rank, row.name) for row in result.standings] == list(enumerate(order, 1))
    assert (result.forfeits, result.void) == (forfeits, False)
    assert result.standings[-1].beacon_ticks > result.standings[0].beacon_ticks


@pytest.mark.parametrize("database", ["database-4.db"])
async def test_a_no_show_of_a_ladder_is_last_in_its_match(admin):
    [match] = (await admin.request("GET", "/api/matches?finished=true")).json()["matches"]
    assert [(row["rank"], row["name"]) for row in match["standings"]] == [(1, "ada"), (2, "bob")]
    assert (match["forfeits"], match["void"]) == ({"bob": "NO_SHOW"}, False)


def test_a_scenario_plays():
    *_, last = run_scenario(read_scenario((FIXTURES / "scenario-1.json").read_bytes()))
    assert last.views["red"].workers[0].cargo == 1


async def test_a_finished_match_keeps_its_result_and_replay(admin, tmp_path):
    summary = await admin.summary(FINISHED)
    assert summary["checksum"] == REPLAY_CHECKSUMS["replay-1-classic-1.fogline"]
    (tmp_path / "replay").write_bytes(await admin.replay(FINISHED))
    assert len(list(Replay(tmp_path / "replay"))) == 81


async def test_a_lobby_keeps_its_scenario_and_players(admin):
    assert (await admin.summary(IN_THE_LOBBY))["players"] == ["red"]
    assert (await admin.control(IN_THE_LOBBY, "start"))["standings"][0]["name"] == "red"


async def test_a_running_match_goes_on_with_its_tokens_and_stored_plans(admin):
    url = f"ws{admin.url.removeprefix('http')}/matches/{IN_ITS_LAST_TICK}/play"
    for token in TOKENS:
        async with websockets.connect(url, proxy=None) as socket:
            wire = Wire(socket, text=False)
            await wire.send("hello", version=1, token=token)
            stored = await wire.next("received")
            assert (stored["tick"], stored["final"]) == (31, False)
            assert (await wire.plan(31, stored["plan"]))["type"] == "ack"
    async with connect(url, TOKENS[0]) as seat:
        async for _ in seat:
            pass
    assert seat.result.checksum == "1:02248d28e45f1f53cec613f8d0036a34"


@pytest.mark.parametrize("database", ["database-3.db"])
@pytest.mark.parametrize(("match_id", "checksum"), PAUSED_CHECKSUMS.items())
async def test_a_paused_match_keeps_its_world_and_history(admin, tmp_path, match_id, checksum):
    assert (await admin.summary(match_id))["reason"] == "ADMIN"
    assert (await admin.control(match_id, "stop"))["checksum"] == checksum
    (tmp_path / "replay").write_bytes(await admin.replay(match_id))
    assert len(list(Replay(tmp_path / "replay"))) == 30


@pytest.mark.parametrize("database", ["database-4.db"])
async def test_a_ladder_keeps_its_ratings_tokens_and_running_match(server):
    ladder = "/api/ladders/class"
    async with clients_of(server) as live:
        ranking = (await live.public.get(ladder)).json()["ranking"]
        assert [(row["name"], row["rating"], row["version"]) for row in ranking] == [
            ("ada", 27.635389493140497, 1),
            ("bob", 22.364610506859503, 2),
        ]
        seats, wires = [], []
        for name, token in ENTRANT_TOKENS.items():
            wire = await live.open(f"ws{server.url.removeprefix('http')}/ladders/class/play")
            await wire.send("hello", version=1, token=token)
            wires.append(wire)
            call = await wire.next("match")
            match = LiveMatch(live, call["match"], "", {name: call["token"]})
            seats.append(await match.play(name))
        await match.post("resume")
        for seat in seats:
            await seat.plan(2)
        assert (await wire.next("result"))["outcome"] == "draw"
        assert (await live.admin.post(f"{ladder}/prune", json={"keep": 1})).json() == {"pruned": 1}
        bob = (await live.public.get(f"{ladder}/entrants/bob")).json()
        assert bob["head_to_head"] == [{"name": "ada", "wins": 0, "losses": 1, "draws": 1}]
        assert [point["version"] for point in bob["history"]] == [1, 2]
        page = (await live.public.get(f"{ladder}/results?limit=1")).json()
        rest = (await live.public.get(f"{ladder}/results?before={page['next']}")).json()
        assert page["results"] + rest["results"] == bob["results"]
        assert (await live.public.get(ladder)).json()["matches_per_hour"] is None
        for wire in wires:
            await wire.send("ready")
        assert (await wire.next("match"))["match"] != match.id
        newcomer = {"name": "cyd", "invitation": "code"}
        assert (await live.public.post(f"{ladder}/entrants", json=newcomer)).is_success


async def delays(admin):
    """The ladder's, and then those of its unfinished match and of its finished one."""
    ladder = await admin.ladder("GET", "class")
    matches = (await admin.request("GET", "/api/matches")).json()["matches"]
    return [one["settings"]["spectator_delay"] for one in (ladder, *matches)]


@pytest.mark.parametrize("database", ["database-4.db"])
async def test_an_open_ladder_and_its_unfinished_match_lose_the_old_default_delay(admin):
    assert await delays(admin) == [None, None, 20]


def with_delay_of_five(table, column):
    """In msgpack, the byte after the key is the number."""
    at = f"instr({column}, CAST('spectator_delay' AS BLOB)) + 15"
    packed = f"substr({column}, 1, {at} - 1) || x'05' || substr({column}, {at} + 1)"
    return f"UPDATE {table} SET {column} = CAST({packed} AS BLOB);"


@pytest.mark.parametrize("database", ["database-4.db"])
@pytest.mark.parametrize(
    "change",
    [with_delay_of_five("ladders", "config") + with_delay_of_five("matches", "settings")],
    ids=["delay"],
)
async def test_a_delay_that_the_organiser_chose_stays(admin):
    assert await delays(admin) == [5, 5, 5]


@pytest.mark.parametrize("database", ["database-4.db"])
@pytest.mark.parametrize("change", ["UPDATE matches SET settings = x'c1' WHERE result IS NULL"])
async def test_a_damaged_match_does_not_stop_the_migration(admin):
    assert (await admin.ladder("GET", "class"))["settings"]["spectator_delay"] is None


BOB_IS_AHEAD = "UPDATE entrants SET rating = 28, uncertainty = 2 WHERE name = 'bob';"


@pytest.mark.parametrize("database", ["database-4.db"])
@pytest.mark.parametrize(
    ("change", "ranked_by", "order"),
    [
        (BOB_IS_AHEAD, "cautious_rating", [("ada", 3.4), ("bob", 3.0)]),
        (
            f"{BOB_IS_AHEAD} UPDATE ladders SET status = 'closed'",
            "rating",
            [("bob", 28.0), ("ada", 27.6)],
        ),
    ],
    ids=["open", "closed"],
)
async def test_only_a_closed_ladder_keeps_its_order_by_rating(admin, ranked_by, order):
    """Bob has marked a version, so he is as uncertain as a newcomer. Closing changes no order."""
    for ladder in (
        await admin.ladder("GET", "class"),
        await admin.ladder("POST", "class", "close"),
    ):
        assert ladder["ranked_by"] == ranked_by
        assert [(row["name"], round(row["ranked_as"], 1)) for row in ladder["ranking"]] == order
    assert (await admin.ladder("GET", "class", "entrants", order[0][0]))["rank"] == 1


@pytest.mark.parametrize("database", ["database-5.db"])
async def test_a_hosted_ladder_keeps_its_roster_code_logs_and_replays(admin, tmp_path):
    ladder = await admin.ladder("GET", "class")
    assert (ladder["hand_in_until"], ladder["matches_per_hour"]) == ("2126-01-01T00:00:00Z", 3)
    assert [(row["name"], row["wins"], row["hosted"]) for row in ladder["ranking"]] == [
        ("li_", 2, True),
        ("ada", 0, True),
    ]
    assert (await admin.ladder("GET", "class", "roster"))["li_"] == {"login": "li", "Group": "B"}
    async with Admin(admin.url, HOSTED_TOKEN) as ada:
        own = await ada.ladder("GET", "class", "hand-ins")
        code = await ada.request("GET", "/api/ladders/class/hand-ins/final/code")
    [hand_in] = own["hand_ins"]
    assert sha256(ZipFile(io.BytesIO(code.content)).read("bot.py")).hexdigest() == hand_in["sha256"]
    logs = [(forfeit["match"], forfeit["log"]) for forfeit in own["forfeits"]]
    assert logs == [(match, "seven\n") for match in HOSTED_MATCHES]
    (tmp_path / "replay").write_bytes(await admin.replay(HOSTED_MATCHES[0]))
    assert len(list(Replay(tmp_path / "replay"))) == 8


def aged(match, days):
    return f"""UPDATE matches SET created_ms = 1000 * (strftime('%s') - {days} * 86400)
        WHERE id = '{match}';"""


@pytest.mark.parametrize("database", ["database-5.db"])
@pytest.mark.parametrize(
    "change", [aged(HOSTED_MATCHES[0], 36_499) + aged(HOSTED_MATCHES[1], 36_501)], ids=["aged"]
)
async def test_keep_days_deletes_older_replays_and_no_result(admin):
    kept = [True, True]
    while all(kept):
        kept = [row["replay"] for row in (await admin.ladder("GET", "class", "results"))["results"]]
    assert kept == [True, False]


@pytest.mark.parametrize("database", ["database-4.db"])
async def test_a_ladder_keeps_its_revision_of_the_rules_until_it_is_given_others(admin):
    async def revision_after(changes):
        await admin.ladder("PATCH", "class", body={"settings": changes})
        text = (await admin.request("GET", "/api/ladders/class/contest.toml")).text
        values = tomllib.loads(text)
        del values["match"]
        return rules_from(values).revision

    assert await revision_after({"ticks": 77}) == 1
    assert await revision_after({"rules": "contest"}) == 2
    assert await revision_after({"ticks": 78}) == 2
