"""Runs the docs' examples. docs/contributing/guide.md says how each kind is run."""

import ast
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.commands import (
    FOGLINE,
    PATIENCE_SECONDS,
    ServerProcess,
    environment,
    fogline_json,
    missing,
)
from tests.docs.pages import PAGES, README, ROOT, TUTORIAL, blocks, name_of, python_blocks

SDK_PYTHON = ROOT / ".venv/sdk-0.2.9/bin/python"
# They shorten the tutorial's long runs. Of a flag that is given twice, the last counts.
QUICK_FLAGS = {
    "compare": ["--seed", "7", "--seeds", "1"],
    "tune": ["--ticks", "10", "--matches", "2", "--seeds", "1"],
}
[README_BOT] = python_blocks(README)


def needs_torch(source):
    return "sb3_contrib" in source


def examples(*, bots):
    return [
        pytest.param(source, id=f"{name_of(page)}-{number}")
        for page in PAGES
        if page != TUTORIAL
        for number, source in enumerate(python_blocks(page), 1)
        if ("def act(" in source) == bots and not needs_torch(source)
    ]


def output_of(command, folder, **env):
    done = subprocess.run(
        command,
        cwd=folder,
        env=environment(NO_PROXY="127.0.0.1", **env),
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def seat_in_a_new_match(server):
    """The variables that `fogline run` would give a command."""
    admin = {"Authorization": f"Bearer {server.admin_token}"}
    settings = {"rules": "modern", "ticks": 3, "pacing": "lockstep", "min_players": 1}
    with httpx.Client(base_url=server.url, headers=admin, trust_env=False) as api:
        match = api.post("/api/matches", json=settings).json()
        seat = api.post(f"/api/matches/{match['id']}/players", json={"name": "red"}).json()
    return {
        "FOGLINE_URL": seat["url"],
        "FOGLINE_TOKEN": seat["token"],
        "FOGLINE_GATEWAY_URL": server.url,
    }


def output_on_a_ladder(command, folder, server):
    """The ladder is closed once it has rated a match."""
    admin = {"Authorization": f"Bearer {server.admin_token}"}
    ladder = {"name": "docs", "settings": {"ticks": 3}, "house_bots": ["idle"]}
    with (
        httpx.Client(base_url=server.url, headers=admin, trust_env=False) as api,
        ThreadPoolExecutor() as pool,
    ):
        api.post("/api/ladders", json=ladder)
        entrant = api.post("/api/ladders/docs/entrants", json={"name": "ada"}).json()
        variables = {"LADDER_URL": entrant["url"], "LADDER_TOKEN": entrant["token"]}
        output = pool.submit(output_of, command, folder, **variables)
        while not (api.get("/api/ladders/docs").json()["matches"] or output.done()):
            time.sleep(0.05)
        api.post("/api/ladders/docs/close")
        return output.result()


@pytest.mark.parametrize("source", examples(bots=True))
def test_a_bot_plays_without_a_rejected_plan(source, tmp_path):
    (tmp_path / "example.py").write_text(source)
    result = fogline_json("run", "example.py", "idle", "--seed", 7, "--ticks", 30, cwd=tmp_path)
    assert result["ticks"] == 30
    assert not any(report["rejections"] for report in result["bots"].values())


@pytest.mark.parametrize("source", examples(bots=False))
def test_a_script_runs_and_prints(source, tmp_path):
    (tmp_path / "example.py").write_text(source)
    (tmp_path / "my_bot.py").write_text(README_BOT)
    shutil.copy(ROOT / "tests/fixtures/replay-1-classic-1.fogline", tmp_path / "match.fogline")
    command = [SDK_PYTHON if "arena_hero" in source else sys.executable, "example.py"]
    if not shutil.which(command[0]):
        missing("the Arena Hero SDK is not installed: make sdks")
    if "FOGLINE_TOKEN" in source:
        with ServerProcess(tmp_path) as server:
            assert output_of(command, tmp_path, **seat_in_a_new_match(server))
    elif "LADDER_TOKEN" in source:
        with ServerProcess(tmp_path) as server:
            assert output_on_a_ladder(command, tmp_path, server)
    else:
        assert output_of(command, tmp_path)


def test_the_examples_that_need_torch_parse_and_import_what_exists():
    sources = [source for page in PAGES for source in python_blocks(page) if needs_torch(source)]
    imports = [
        ast.unparse(node)
        for source in sources
        for node in ast.parse(source).body
        if isinstance(node, ast.ImportFrom) and node.module.startswith("fogline")
    ]
    assert imports
    exec("\n".join(imports), {})


def test_the_readme_bot_wins_the_beacon(tmp_path):
    (tmp_path / "my_bot.py").write_text(README_BOT)
    flags = "--rules", "contest", "--seed", 7, "--ticks", 60
    result = fogline_json("run", "my_bot.py", "farmer", *flags, cwd=tmp_path)
    winner = result["standings"][0]
    assert winner["name"] == "my_bot"
    assert winner["beacon_ticks"] > 30


def page_served_by(command, folder):
    """Run a command that serves until Ctrl-C, and fetch the link that it prints."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    env = environment(BROWSER="true")
    with subprocess.Popen(command, cwd=folder, env=env, **pipes) as process:
        try:
            found = (re.search(r"http://127\.0\.0\.1\S+", line) for line in process.stdout)
            link = next(filter(None, found))[0]
            return httpx.get(link, trust_env=False).raise_for_status().text
        finally:
            process.send_signal(signal.SIGINT)


def test_the_tutorial_goes_as_it_says(tmp_path):
    outputs = []
    for language, source in blocks(TUTORIAL):
        if language == "python":
            (tmp_path / re.match(r"# (\w+\.py)\n", source)[1]).write_text(source)
            continue
        for _, *arguments in map(shlex.split, source.splitlines()):
            run = page_served_by if arguments[:2] == ["replay", "view"] else output_of
            flags = QUICK_FLAGS.get(arguments[0], [])
            outputs.append(run([*FOGLINE, *arguments, *flags], tmp_path))
    first_match, _, second_match, position, page, comparison, tuning = outputs
    assert re.search(r"^1 +raider ", first_match, re.MULTILINE)
    assert re.search(r"^1 +second ", second_match, re.MULTILINE)
    assert (tmp_path / "fogline-logs/second.log").exists()
    assert (tmp_path / "second.notes.json").exists()
    assert "Saving for a VANGUARD" in position
    assert "<html" in page
    assert "second won 2, drew 0 and lost 0" in comparison
    assert re.search(r"workers=[1-6]", tuning)
