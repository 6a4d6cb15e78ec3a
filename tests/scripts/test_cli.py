import json

import click
import pytest

from fogline.scripts.cli import fogline as group
from tests.boards import act, piece, plan, scenario
from tests.commands import ServerProcess, error_of, fogline, fogline_json, free_port

STEP = scenario(
    {"red": [piece(1, "WORKER", [0, 1])]},
    obstacles=[[1, 1]],
    plans=[{"red": plan({1: act("MOVE", direction="DOWN")})}],
)


def test_every_command_has_an_example():
    context = click.Context(group)
    for name in group.list_commands(context):
        assert f"fogline {name}" in group.get_command(context, name).epilog


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("dance", "No such command"),
        ("run farmr", "farmr is neither a file nor a built-in bot (idle,"),
        ("run idle --rules chess", "'chess' is not"),
        ("run idle --replay nowhere/a", "there is no folder nowhere"),
        ("run idle --connect-seconds nan", "'--connect-seconds': nan is not a finite number"),
        ("swarm --players 2 --min-on-time nan", "'--min-on-time': nan is not a finite number"),
        ("swarm --report nowhere/a.html", "there is no folder nowhere"),
        ("new --tick-seconds inf", "'--tick-seconds': inf is not a finite number"),
        ("bot quits.py --url ws://127.0.0.1:1/play", "quits.py:1: SystemExit"),
        ("bot waits.py --url ws://127.0.0.1:1/play", "not an async one"),
        ("bot idle --url ws://127.0.0.1:{port}/matches/a/watch", "end in /matches/ID/play"),
        ("watch ws://127.0.0.1:{port}/matches/a/play", "end in /matches/ID/watch"),
        ("watch nonsense --at 0 99999999999999999999", "'--at'"),
        ("run empty.py idle", "empty"),
        ("resolve missing.json", "missing.json: No such file"),
        ("resolve comma.json", "comma.json: line 2, column 15: JSON allows no trailing comma"),
        ("serve --db nowhere/a.db --port 0", "No such file"),
        ("serve --limit-frame-bytes 0", "'--limit-frame-bytes': 0 is not in the range x>=1"),
        ("serve --limit-public-cpu-share 2", "--limit-public-cpu-share is a share"),
        ("demo --tick-seconds 0", "--tick-seconds must be a number from 0.001 to 86,400"),
        ("new red", "no admin token"),
        ("new --admin-token \udcff --server 127.0.0.1:{port}", "the admin token or"),
        ("new --admin-token t --seed \udcff --server 127.0.0.1:{port}", "is not valid text"),
        ("new --admin-token t --server 127.0.0.1:{port}", "is it running?"),
        ("bot idle --token t --url nonsense", "BAD_URL"),
        ("watch ws://127.0.0.1:{port}/matches/a/watch", "UNREACHABLE"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(tmp_path, arguments, cause):
    (tmp_path / "empty.py").touch()
    (tmp_path / "quits.py").write_text("raise SystemExit(0)")
    (tmp_path / "waits.py").write_text("async def act(view): pass")
    (tmp_path / "comma.json").write_text('{\n "players": {},\n}')
    done = fogline(*arguments.format(port=free_port()).split(), cwd=tmp_path)
    assert cause in error_of(done)


def test_resolve_prints_states_as_json(tmp_path):
    (tmp_path / "step.json").write_text(json.dumps(STEP), encoding="utf-16")
    [tick] = fogline_json("resolve", "step.json", cwd=tmp_path)["ticks"]
    assert tick["states"]["red"]["events"][0]["position"] == [0, 2]


def test_resolve_draws_the_board_and_lists_events(tmp_path):
    (tmp_path / "step.json").write_text(json.dumps(STEP))
    shown = fogline("resolve", "step.json", cwd=tmp_path).stdout
    assert "W #" in shown
    assert "worker 0001 UNIT_MOVE_SUCCEEDED at [0, 2]" in shown


def test_a_bot_plays_from_its_link_alone_and_its_prints_stay_out_of_the_json(tmp_path):
    (tmp_path / "chatty.py").write_text("print('loading')\ndef act(view): print('thinking')")
    with ServerProcess(tmp_path) as server:
        settings = "--ticks", 2, "--pacing", "lockstep", "--min-players", 1
        match = fogline_json("new", "--server", server.url, *settings, "red", cwd=tmp_path)
        link = "{url}#token={token}".format(**match["players"][0])
        assert fogline_json("bot", "chatty.py", "--url", link, cwd=tmp_path)["ticks"] == 2
