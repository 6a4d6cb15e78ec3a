"""A real `fogline serve`, with the commands that talk to it."""

import json
import re
import stat
import subprocess

import httpx
import pytest
import websockets

from fogline.engine.rulesets import RULESETS
from fogline.scripts.bots import BUILT_IN
from tests.commands import FOGLINE, ServerProcess, error_of, fogline, fogline_json


@pytest.fixture
def server(tmp_path):
    with ServerProcess(tmp_path) as running:
        yield running


@pytest.fixture(scope="module")
def empty_server(tmp_path_factory):
    """One for all the tests that leave no match on it."""
    with ServerProcess(tmp_path_factory.mktemp("empty")) as running:
        yield running


def new_match(server, *arguments):
    return fogline_json("new", "--server", server.url, *arguments, cwd=server.folder)


def test_a_match_is_created_played_and_watched(server):
    settings = "--ticks", 5, "--pacing", "lockstep", "--min-players", 1
    match = new_match(server, *settings, "red")
    [seat] = match["players"]
    watching = subprocess.Popen([*FOGLINE, "watch", match["watch_link"]], stdout=subprocess.PIPE)
    while "fogline_connections 1" not in httpx.get(f"{server.url}/metrics", trust_env=False).text:
        assert watching.poll() is None
    arguments = "bot", "farmer", "--url", seat["url"]
    assert fogline_json(*arguments, cwd=server.folder, FOGLINE_TOKEN=seat["token"])["ticks"] == 5
    shown = watching.communicate(timeout=60)[0].decode()
    assert "Completed after 5 ticks" in shown
    assert " * " in shown.split("C Core")[0]

    log = server.log.read_text()
    assert "match finished" in [json.loads(line)["event"] for line in log.splitlines()]
    for secret in (seat["token"], match["watch_token"], server.admin_token):
        assert secret not in log


def test_only_the_owner_can_read_the_token_and_the_database(empty_server):
    for name in ("fogline.admin-token", "fogline.db"):
        assert stat.S_IMODE((empty_server.folder / name).stat().st_mode) == 0o600


def test_a_second_server_is_refused_and_the_first_keeps_its_token(empty_server):
    token = empty_server.admin_token
    same_file = fogline("serve", "--port", 0, cwd=empty_server.folder)
    assert "in use by another Fogline server" in error_of(same_file)
    same_port = fogline(
        "serve", "--db", "b.db", cwd=empty_server.folder, FOGLINE_PORT=str(empty_server.port)
    )
    assert "Address already in use" in error_of(same_port)
    assert empty_server.admin_token == token


def test_a_bad_name_leaves_no_match_behind(empty_server):
    done = fogline("new", "--server", empty_server.url, "red", "Blue!", cwd=empty_server.folder)
    assert "INVALID_NAME" in error_of(done)
    assert httpx.get(f"{empty_server.url}/api/matches", trust_env=False).json()["matches"] == []


async def test_sigterm_closes_sockets_with_1001_and_exits_cleanly(server):
    [seat] = new_match(server, "red")["players"]
    async with websockets.connect(seat["url"], proxy=None) as socket:
        await socket.send(json.dumps({"type": "hello", "version": 1, "token": seat["token"]}))
        await socket.recv()
        server.process.terminate()
        await socket.wait_closed()
    assert socket.close_code == 1001
    assert server.process.wait(60) == 0


def test_new_prints_links_for_a_browser(server):
    shown = fogline("new", "--server", server.url, "red", cwd=server.folder).stdout
    for page in ("watch", "play"):
        assert re.search(rf"^  {server.url}/matches/\w+/{page}#token=\w+$", shown, re.MULTILINE)


def test_the_log_names_the_lobby(empty_server):
    assert f'"lobby": "{empty_server.url}/"' in empty_server.log.read_text()


def test_the_server_lists_its_rulesets_and_bots(empty_server):
    info = httpx.get(f"{empty_server.url}/api/server", trust_env=False).json()
    assert info == {"rulesets": list(RULESETS), "bots": list(BUILT_IN), "admin": False}


def test_a_bot_says_what_it_is_waiting_for(server):
    [seat] = new_match(server, "red")["players"]
    command = [*FOGLINE, "bot", "idle", "--url", seat["url"], "--token", seat["token"]]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as bot:
        assert bot.stderr.readline() == "Waiting for the other players.\n"
        server.stop()
        assert bot.stderr.readline() == "The connection is lost. Trying again.\n"
        bot.terminate()
        assert bot.stderr.read().strip() == ""
