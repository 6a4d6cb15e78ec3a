import asyncio
import json
from subprocess import PIPE

from fogline.protocol import watch
from tests.commands import FOGLINE, ServerProcess, error_of, fogline, fogline_json

QUICK = "swarm", "--ticks", 6, "--tick-seconds", 0.4


def test_a_mixed_swarm_ends_by_itself_with_its_report(tmp_path):
    faults = "--slow", 0.1, "--silent", 0.1, "--reconnecting", 0.2, "--misbehaving", 0.2
    clients = "--players", 30, "--matches", 2, "--spectators", 4, "--processes", 2
    report = fogline_json(*QUICK, *clients, *faults, cwd=tmp_path)
    assert 0 < report["plans_on_time"] <= 1
    assert (report["desyncs"], report["clients_lost"]) == (0, {})
    assert min(report["views_checked"], report["reconnections"]) > 0
    assert report["rejections"].keys() >= {"MALFORMED", "TICK_MISMATCH"}
    assert 100 < report["bytes_per_player_tick"] < report["bytes_per_spectator_tick"]
    assert report["ack_ms"].keys() == {"p50", "p99", "max"}
    assert report["ack_ms"]["p50"] > 0
    assert report["tick_seconds"] == 0.4
    assert report["mean_tick_seconds"] > 0
    assert list(tmp_path.iterdir()) == []


def test_it_runs_scripts_against_a_given_server_and_a_threshold_sets_the_status(tmp_path):
    (tmp_path / "odd.py").write_text("def act(view): return {'core_action': {'type': 'FLY'}}")
    scripts = "--script", "odd.py", "--script", "farmer", "--script", "drill", "--players", 3
    with ServerProcess(tmp_path) as server:
        limit = "--min-on-time", 0.9, "--server", server.url, "--json"
        done = fogline(*QUICK, *scripts, *limit, "--report", "load.html", cwd=tmp_path)
    report = json.loads(done.stdout)
    assert "below 0.9" in error_of(done)
    assert 0 < report["plans_on_time"] < 0.67
    assert report["rejections"]["INVALID_COMMAND"] > 0
    assert "match deleted" in server.log.read_text()
    page = (tmp_path / "load.html").read_text(encoding="utf-8")
    assert (page.count("<svg"), "below 0.9" in page, "token" in page) == (3, True, False)


async def test_the_printed_link_shows_the_match(tmp_path):
    swarm = await asyncio.create_subprocess_exec(
        *(*FOGLINE, "swarm", "--players", "2", "--ticks", "1000"), cwd=tmp_path, stderr=PIPE
    )
    try:
        link = (await swarm.stderr.readline()).decode().removeprefix("Watch: ").strip()
        async with watch(link) as spectator:
            scene = await anext(spectator)
        assert scene.tick >= 1
    finally:
        swarm.terminate()
        await swarm.communicate()


def test_the_search_for_the_capacity_ends_at_the_last_seat_of_a_map(tmp_path):
    load = "--rules", "contest", "--players", 3, "--ticks", 2, "--tick-seconds", 0.01
    lenient = "--min-on-time", 0, "--max-overruns", 2
    found = fogline_json("swarm", "--find-capacity", *load, *lenient, cwd=tmp_path)
    assert found["capacity"] == 4
    assert [(t["players"], t["missed"]) for t in found["trials"]] == [(3, []), (4, [])]
    assert found["trials"][1]["report"]["tick_seconds"] == 0.01


def test_a_script_that_crashes_is_named(tmp_path):
    (tmp_path / "frail.py").write_text("def act(view):\n    raise KeyError('gone')")
    done = fogline(*QUICK, "--players", 2, "--script", "frail.py", cwd=tmp_path)
    assert "frail.py:2: KeyError" in error_of(done)


def test_a_script_that_returns_no_plan_is_named(tmp_path):
    (tmp_path / "five.py").write_text("def act(view): return 5")
    done = fogline(*QUICK, "--players", 2, "--script", "five.py", cwd=tmp_path)
    assert "five.py: a plan is a Plan or a mapping, not int" in error_of(done)
