"""Text from a file or a server stays text in a terminal, in every command that prints some."""

import asyncio
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from fogline.engine import Standing
from fogline.protocol import End
from tests.commands import fogline
from tests.mock_server import sending, welcome
from tests.replay_files import sealed, start

CODES = ["\x1b]0;", "\x07", "\x9b", "\u202e"]
TEXT = "山田[/b]" + "".join(CODES)
END = End(TEXT, 0, [Standing(1, TEXT, 0, 0, 0, 0)], TEXT, TEXT)

with_and_without_json = pytest.mark.parametrize("flags", [[], ["--json"]])


def assert_is_text(output):
    assert "山田[/b]" in output
    assert [code for code in CODES if code in output] == []


def output_of(*arguments, cwd):
    done = fogline(*arguments, cwd=cwd, COLUMNS="200")
    assert done.returncode == 0, done.stderr
    if "--json" in arguments:
        assert json.dumps(TEXT) in json.dumps(json.loads(done.stdout))
    return done.stdout + done.stderr


@with_and_without_json
def test_a_replays_result(tmp_path, flags):
    result = {"type": "end", "reason": "ERROR", "ticks": 0, "seed": TEXT, "checksum": TEXT}
    scores = dict.fromkeys(["rank", "beacon_ticks", "cores_destroyed", "damage", "deposited"], 1)
    result["standings"] = [scores | {"name": TEXT}]
    (tmp_path / "file").write_bytes(sealed(start(), result=result, seed=TEXT))
    assert_is_text(output_of("replay", "verify", "file", *flags, cwd=tmp_path))


@pytest.mark.parametrize("command", [["watch"], ["watch", "--json"], ["bot", "idle", "--url"]])
async def test_a_servers_frames_and_result(tmp_path, command):
    event = {"tick": 1, "event_type": TEXT, "values": {"destroyed_by": [TEXT]}}
    frame = {"type": "snapshot", "tick": 1, "beacon": {"position": [0, 0]}, "chunks": []}
    frame |= {"standings": END.standings, "news": [{"player": TEXT, "event": event}]}
    role, frames = ("watch", [frame]) if "watch" in command else ("play", [])
    async with sending(welcome(), *frames, END) as match:
        output = await asyncio.to_thread(output_of, *command, f"{match}/{role}", cwd=tmp_path)
    assert_is_text(output)
    assert ("tick 1: 山田" in output) == bool(frames)


def test_a_servers_answers_to_new(tmp_path):
    answer = dict.fromkeys(["name", "url", "token", "watch_url", "watch_token"], TEXT)
    answer |= {"id": "match", "settings": {"min_players": 1}}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(201)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        flags = "--server", f"127.0.0.1:{server.server_port}", "--admin-token", "token"
        try:
            assert_is_text(output_of("new", "red", *flags, cwd=tmp_path))
        finally:
            server.shutdown()


def test_a_scenarios_file_name(tmp_path):
    path = tmp_path / "山田[" / ("b]" + "".join(CODES))
    path.parent.mkdir()
    path.write_text('{"players": {}}')
    assert_is_text(output_of("resolve", path, cwd=tmp_path))


def test_the_log_on_a_terminal():
    program = f"""
import sys, structlog
from fogline.scripts.common.runtime import start_logging
sys.stderr.isatty = lambda: True
start_logging()
structlog.get_logger().error({TEXT!r}, name={TEXT!r}, exc_info=ValueError({TEXT!r}))
"""
    log = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert_is_text(log)
    assert "ValueError: 山田" in log
