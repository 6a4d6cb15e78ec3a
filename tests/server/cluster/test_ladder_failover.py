"""Servers and bots as real processes. A server dies in the middle of a ladder."""

import signal
import subprocess
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager, suppress

import httpx

from fogline.server.ratings import Skill, after_match
from tests.commands import FOGLINE, PATIENCE_SECONDS, ServerProcess, environment

TOKEN = "the-admin-token-of-this-test"
BOTS = {"ada": "champion", "bob": "farmer"}
LADDER = {"name": "cup", "house_bots": ["raider"], "settings": {"ticks": 30}}


def ask(node, method, path, **body):
    options = {"headers": {"Authorization": f"Bearer {TOKEN}"}, "trust_env": False, "verify": False}
    answer = httpx.request(method, f"{node.url}/api{path}", json=body or None, **options)
    return answer.raise_for_status().json()


def until(find):
    give_up = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < give_up:
        with suppress(httpx.HTTPError):
            if found := find():
                return found
        time.sleep(0.05)
    raise AssertionError("it never happened")


@contextmanager
def entrants(nodes):
    url = ",".join(f"{node.url}/ladders/cup/play" for node in nodes)
    with ExitStack() as stack:
        processes = {}
        for name, bot in BOTS.items():
            token = ask(nodes[-1], "POST", "/ladders/cup/entrants", name=name)["token"]
            command = [*FOGLINE, "bot", bot, "--url", url, "--token", token]
            process = subprocess.Popen(
                command, env=environment(), stdout=subprocess.PIPE, text=True
            )
            processes[name] = stack.enter_context(process)
            stack.callback(process.kill)
        yield processes


def counts(node):
    return {row["name"]: row["matches"] for row in ask(node, "GET", "/ladders/cup")["ranking"]}


def kill_during_a_match(node):
    """Returns the match's id, and each entrant's number of matches."""
    until(lambda: all(counts(node)[name] for name in BOTS))
    played, live = counts(node), "/matches?ladder=cup&finished=false&started=true"
    found = until(lambda: [m for m in ask(node, "GET", live)["matches"] if 0 < m["ticks"] < 15])
    node.stop(signal.SIGKILL)
    return found[0]["id"], played


def check_that_it_goes_on(node, bots, interrupted, played):
    until(lambda: all(counts(node)[name] >= count + 2 for name, count in played.items()))
    ranking = ask(node, "POST", "/ladders/cup/close")["ranking"]
    printed = {name: bot.communicate(timeout=PATIENCE_SECONDS)[0] for name, bot in bots.items()}
    assert [bot.returncode for bot in bots.values()] == [0, 0]
    results = ask(node, "GET", "/ladders/cup/results?limit=200")["results"]
    assert [r["reason"] for r in results if r["match"] == interrupted] == ["COMPLETED"]
    assert len({result["match"] for result in results}) == len(results)
    skills = defaultdict(Skill)
    for result in reversed(results):
        names = [seat["name"] for seat in result["seats"]]
        assert not any(seat["forfeit"] for seat in result["seats"])
        if not result["void"]:
            places = [seat["place"] for seat in result["seats"]]
            skills.update(zip(names, after_match([skills[n] for n in names], places), strict=True))
            assert all(printed[name].count(result["match"]) == 1 for name in BOTS if name in names)
    assert {row["name"]: (row["rating"], row["uncertainty"]) for row in ranking} == skills


def test_a_ladder_survives_the_death_of_its_server(tmp_path):
    with ServerProcess(tmp_path, "--admin-token", TOKEN) as server:
        ask(server, "POST", "/ladders", **LADDER)
        with entrants([server]) as bots:
            before = kill_during_a_match(server)
            server.start()
            check_that_it_goes_on(server, bots, *before)


def test_a_ladder_survives_the_death_of_one_of_two_nodes(postgres, tmp_path):
    flags = "--db", postgres.new_database(), "--admin-token", TOKEN, "--limit-lease-seconds", 2
    with ServerProcess(tmp_path, *flags) as one, ServerProcess(tmp_path, *flags) as other:
        ask(one, "POST", "/ladders", **LADDER)
        [owner] = until(lambda: [n for n in (one, other) if "runs the ladder" in n.log.read_text()])
        survivor = other if owner is one else one
        with entrants([survivor, owner]) as bots:
            before = kill_during_a_match(owner)
            check_that_it_goes_on(survivor, bots, *before)
