"""A ladder that takes hand-ins, through the commands that its organiser and authors use."""

import csv
import json
import signal
import time

import httpx
import psutil
import pytest

from tests.commands import PATIENCE_SECONDS, ServerProcess, error_of, fogline, needs
from tests.hand_ins import WAITS, write, write_zip

SPY = """
import os, socket
print(os.path.exists({database!r}), socket.socket().connect_ex(("127.0.0.1", {port})) == 0)
def act(view):
    if view.tick == 7: raise ValueError("seven")
"""


class Course:
    def __init__(self, server, *flags):
        self.server, self.folder = server, server.folder
        self.http = httpx.Client(base_url=f"{server.url}/api/ladders/class", trust_env=False)
        self.ladder("create", "--hosted", "--house-bots", "none", *flags)
        write(self.folder, {"class.csv": "login;Group\nada;A\nli;B\n"})
        rows = csv.DictReader(self.ladder("add", "--roster", "class.csv").splitlines())
        self.links = {row["name"]: row["link"] for row in rows}

    def run(self, *arguments):
        return fogline(*arguments, cwd=self.folder, FOGLINE_SERVER=self.server.url)

    def ladder(self, verb, *arguments):
        done = self.run("ladder", verb, "class", *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def ask(self, name, method, path="", **request):
        token = self.links[name].partition("#token=")[2] if name else self.server.admin_token
        headers = {"Authorization": f"Bearer {token}"}
        return self.http.request(
            method, f"{self.http.base_url}".rstrip("/") + path, headers=headers, **request
        )

    def upload(self, name, source, file_name="bot.py"):
        return self.ask(name, "POST", f"/hand-ins?name={file_name}", content=source)

    def hand_ins(self, name):
        return self.ask(name, "GET", "/hand-ins").json()

    def results(self):
        return self.http.get("/results?limit=200").json()["results"]


def until(condition):
    give_up = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < give_up
        time.sleep(0.05)
    return found


@pytest.fixture(autouse=True)
def bubblewrap():
    needs("bwrap")


def test_from_a_roster_to_the_code_for_the_final(tmp_path):
    with ServerProcess(tmp_path) as server:
        course = Course(server, "--ticks", 8)
        ada, li = course.links["ada"], course.links["li_"]
        spy = SPY.format(database=str(tmp_path / "fogline.db"), port=server.port)
        built = {"bot.toml": 'build = "echo compiling; cp source bot.py"\nrun = "python bot.py"'}
        built["source"] = "import sys\nfor _ in sys.stdin: print('{}', flush=True)"
        write(tmp_path, {"mine.py": "from spy import act", "spy.py": spy, "bad/bot.py": "1 / 0"})
        write(tmp_path / "li", built)
        assert "plays as version 1" in course.run("submit", "mine.py", "--url", ada).stdout
        assert "| compiling" in course.run("submit", "li", "--url", li).stdout
        assert "ZeroDivisionError" in error_of(course.run("submit", "bad", "--url", li))

        until(lambda: any(forfeit["log"] for forfeit in course.hand_ins("ada")["forfeits"]))
        logs = course.run("logs", "--url", ada).stdout
        assert "(CRASHED): it crashed: spy.py:5: ValueError: seven" in logs
        assert "| False False" in logs
        assert [(h["status"], h["version"]) for h in course.hand_ins("li_")["hand_ins"]] == [
            ("failed", None),
            ("good", 1),
        ]
        assert course.ask("li_", "GET", "/hand-ins/1/code?entrant=ada").status_code == 401
        assert course.http.get("/hand-ins?entrant=ada").status_code == 401

        course.ladder("pause")
        second = course.upload("ada", WAITS).json()
        until(lambda: course.hand_ins("ada")["hand_ins"][0]["version"] == 2)
        before = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime((second["created_ms"] - 1) // 1000))
        course.ladder("set", "--hand-in-until", f"{before}.{(second['created_ms'] - 1) % 1000:03}Z")
        assert "DEADLINE_PASSED" in error_of(course.run("submit", "mine.py", "--url", ada))
        course.ladder("export", "--code", "final", "--out", "ranking.csv")
    files = sorted(str(path.relative_to(tmp_path / "final")) for path in tmp_path.glob("final/*/*"))
    assert files == ["ada/bot.py", "ada/spy.py", "li_/bot.toml", "li_/source"]
    ranking = csv.DictReader((tmp_path / "ranking.csv").read_text().splitlines())
    assert [(row["login"], row["Group"]) for row in ranking] == [("li", "B"), ("ada", "A")]


@pytest.mark.parametrize(
    ("at_tick_7", "what"),
    [
        ("os._exit(3)", "exited early, with status 3"),
        (
            "return {'unit_actions': {str(n): {'type': 'WAIT'} for n in range(20_000)}}",
            "sent a plan over the limit of 262,144 bytes",
        ),
    ],
    ids=["exit", "huge plan"],
)
def test_a_hand_in_cannot_void_its_match(tmp_path, at_tick_7, what):
    source = f"import os\ndef act(view):\n    if view.tick == 7: {at_tick_7}"
    files = {"bot.toml": 'build = "mv source bot.py; rm bot.toml"\nrun = "python bot.py"'}
    files["source"] = "import sys\nfor _ in sys.stdin: print('{}', flush=True)"
    with ServerProcess(tmp_path) as server:
        course = Course(server, "--ticks", 7)
        course.upload("ada", source)
        course.upload("li_", write_zip(tmp_path / "li.zip", files).read_bytes(), "li.zip")
        assert not until(course.results)[-1]["void"]
        oldest = until(lambda: [f for f in course.hand_ins("ada")["forfeits"] if f["what"]])[-1]
    assert (oldest["cause"], oldest["what"]) == ("CRASHED", what)


def test_unsafe_uploads_and_ladders_are_refused_at_once(tmp_path):
    limits = "--limit-hand-in-bytes", 9999, "--limit-hand-ins-per-hour", 4
    with ServerProcess(tmp_path, *limits) as server:
        course = Course(server)
        escaping = write_zip(tmp_path / "out.zip", {"bot.py": "", "../up": ""}).read_bytes()
        answers = [
            course.upload("ada", "x" * 10_000),
            course.upload("ada", escaping, "a.zip"),
            course.upload("ada", "no zip", "a.zip"),
            course.upload("ada", "", "bot.js"),
            course.upload("ada", WAITS),
        ]
        assert [answer.status_code for answer in answers] == [413, 422, 422, 422, 429]
        assert course.hand_ins("ada")["hand_ins"] == []
        assert "needs an --invitation" in error_of(course.run("ladder", "set", "class", "--open"))
        course.ladder("set", "--hand-in-until", "2027-02-01")
        assert json.loads(course.ladder("set", "--no-hosted", "--json"))["hand_in_until"] is None


def test_a_server_without_a_sandbox_hosts_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with ServerProcess(tmp_path) as server:
        done = fogline("ladder", "create", "a", "--hosted", "--server", server.url, cwd=tmp_path)
    assert "NO_SANDBOX" in error_of(done)
    assert "bwrap" in done.stderr


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_killing_the_server_or_a_worker_loses_nothing_and_forfeits_nobody(
    tmp_path, request, database
):
    flags = ["--limit-lease-seconds", 1]
    if database == "postgres":
        flags += ["--db", request.getfixturevalue("postgres").new_database()]
    slow = "import time\ndef act(view): time.sleep(0.02)"
    with ServerProcess(tmp_path, *flags) as server:
        course = Course(server, "--ticks", 25)

        def running():
            matches = httpx.get(f"{server.url}/api/matches", trust_env=False).json()["matches"]
            return [match["id"] for match in matches if match["status"] == "running"]

        def restart():
            server.stop(signal.SIGKILL)
            server.start()
            until(lambda: course.ask(None, "GET").status_code == 200)

        assert [course.upload(name, slow).status_code for name in ("ada", "li_")] == [202, 202]
        restart()
        until(running)
        restart()
        until(lambda: course.results() and running())
        for child in psutil.Process(server.process.pid).children():
            if "fogline.scripts.contests.process_pool" in child.cmdline():
                child.kill()
        until(lambda: len(course.results()) >= 3 and not course.results()[0]["void"])
        course.ladder("close")
        results, ranking = course.results(), json.loads(course.ladder("show", "--json"))["ranking"]
        assert [h["version"] for h in course.hand_ins("ada")["hand_ins"]] == [1]
    assert not [seat for result in results for seat in result["seats"] if seat["forfeit"]]
    assert len({result["match"] for result in results}) == len(results)
    assert "INTERRUPTED" not in {result["reason"] for result in results}  # Nobody was waited for.
    rated = sum(not result["void"] for result in results)
    assert [(row["matches"], row["version"]) for row in ranking] == [(rated, 1)] * 2
