import asyncio
import json
import os
import pty
import re
import shlex
import signal
import subprocess
from contextlib import contextmanager

import httpx
import pytest

from fogline.protocol import connect
from tests.commands import FOGLINE, PATIENCE_SECONDS, environment

SHORT = "--bots", "2", "--ticks", "3", "--tick-seconds", "0.05"


@contextmanager
def demo(folder, *flags, on_a_terminal=False):
    """Yields the process, and the file descriptor of its keyboard."""
    keyboard, stdin = pty.openpty() if on_a_terminal else reversed(os.pipe())
    pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [*FOGLINE, "demo", *flags]
    with subprocess.Popen(command, cwd=folder, env=environment(), text=True, **pipes) as process:
        try:
            yield process, keyboard
        finally:
            process.kill()
            os.close(keyboard)
            os.close(stdin)


def line_with(process, pattern):
    return next(line.strip() for line in process.stderr if re.search(pattern, line))


def summary_of(link):
    address = link.rsplit("/", 1)[0].replace("/matches/", "/api/matches/")
    return httpx.get(address, trust_env=False).json()


@pytest.mark.parametrize("key", ["Enter", "Ctrl-C"])
def test_on_a_terminal_the_replay_is_served_until_a_key_is_pressed(tmp_path, key):
    with demo(tmp_path, *SHORT, on_a_terminal=True) as (process, keyboard):
        os.write(keyboard, b"too early\n")
        command, link = line_with(process, " watch http"), line_with(process, "/replay$")
        line_with(process, "Press Enter")
        assert summary_of(link)["status"] == "finished"
        if key == "Enter":
            without_a_venv = {"env": environment(PATH=os.defpath), "cwd": "/"}
            assert b"3 ticks" in subprocess.check_output(shlex.split(command), **without_a_venv)
            os.write(keyboard, b"\n")
        else:
            process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE_SECONDS) == 0
        assert "Completed after 3 ticks" in process.stdout.read()


@pytest.mark.parametrize(("flags", "on_a_terminal"), [([], False), (["--json"], True)])
def test_a_script_is_not_kept_waiting(tmp_path, flags, on_a_terminal):
    with demo(tmp_path, *SHORT, *flags, on_a_terminal=on_a_terminal) as (process, _):
        assert process.wait(PATIENCE_SECONDS) == 0


def test_the_match_waits_for_a_user_who_plays(tmp_path):
    async def first_view(link):
        url, token = link.replace("http", "ws", 1).split("#token=")
        async with connect(url, token) as seat:
            return await anext(aiter(seat))

    with demo(tmp_path, "--play", "--bots", "2", "--ticks", "1") as (process, _):
        link = line_with(process, "/play#token=")
        metrics = link.split("/matches/")[0] + "/metrics"
        while "fogline_connections 3" not in httpx.get(metrics, trust_env=False).text:
            assert process.poll() is None
        waiting = summary_of(link)
        assert (waiting["status"], waiting["settings"]["tick_seconds"]) == ("lobby", 2)
        assert asyncio.run(first_view(link)).player == "human"
        assert process.wait(PATIENCE_SECONDS) == 0


def test_the_ladder_plays_until_ctrl_c_and_prints_its_final_ranking(tmp_path):
    with demo(tmp_path, "--ladder", *SHORT, "--json") as (process, _):
        line_with(process, "/ladders/demo/wall")
        line_with(process, "veteran_1: .* Replay: http")
        process.send_signal(signal.SIGINT)
        ladder = json.loads(process.communicate(timeout=PATIENCE_SECONDS)[0])
    assert (process.returncode, ladder["status"]) == (0, "closed")
    assert ladder["ranking"][0]["matches"] > 0
