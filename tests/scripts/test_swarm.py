import json

from tests.commands import ServerProcess, error_of, fogline, fogline_json

QUICK = "swarm", "--ticks", 6, "--tick-seconds", 0.4


def test_a_mixed_swarm_ends_by_itself_with_its_figures(tmp_path):
    habits = "--slow", 0.1, "--silent", 0.1, "--reconnecting", 0.2, "--misbehaving", 0.2
    crowd = "--players", 30, "--matches", 2, "--spectators", 4, "--processes", 2
    figures = fogline_json(*QUICK, *crowd, *habits, cwd=tmp_path)
    assert 0 < figures["plans_on_time"] <= 1
    assert (figures["desyncs"], figures["clients_lost"]) == (0, {})
    assert min(figures["views_checked"], figures["reconnections"]) > 0
    assert figures["rejections"].keys() >= {"MALFORMED", "TICK_MISMATCH"}
    assert 100 < figures["bytes_per_player_tick"] < figures["bytes_per_spectator_tick"]
    assert figures["ack_ms"]["p50"] <= figures["ack_ms"]["p99"] <= figures["ack_ms"]["max"]
    assert list(tmp_path.iterdir()) == []


def test_it_runs_scripts_against_a_given_server_and_a_threshold_sets_the_status(tmp_path):
    (tmp_path / "odd.py").write_text("def act(view): return {'core_action': {'type': 'FLY'}}")
    scripts = "--script", "odd.py", "--script", "farmer", "--script", "drill", "--players", 3
    with ServerProcess(tmp_path) as server:
        limit = "--min-on-time", 0.9, "--server", server.url, "--json"
        done = fogline(*QUICK, *scripts, *limit, cwd=tmp_path)
    figures = json.loads(done.stdout)
    assert "below 0.9" in error_of(done)
    assert 0 < figures["plans_on_time"] < 0.67
    assert figures["rejections"]["INVALID_COMMAND"] > 0
    assert "match deleted" in server.log.read_text()


def test_a_script_that_crashes_is_named(tmp_path):
    (tmp_path / "frail.py").write_text("def act(view):\n    raise KeyError('gone')")
    done = fogline(*QUICK, "--players", 2, "--script", "frail.py", cwd=tmp_path)
    assert "frail.py:2: KeyError" in error_of(done)


def test_a_script_that_returns_no_plan_is_named(tmp_path):
    (tmp_path / "five.py").write_text("def act(view): return 5")
    done = fogline(*QUICK, "--players", 2, "--script", "five.py", cwd=tmp_path)
    assert "five.py: a plan is a Plan or a mapping, not int" in error_of(done)
