"""Notes, from a bot's `act` to `replay show`."""

import gzip
import json
import shlex
import sys

import httpx

from tests.commands import ServerProcess, error_of, fogline, fogline_json
from tests.hand_ins import WAITS, write

NOTING = """
from fogline.engine import Plan
print("loading")
def act(view):
    print("printed in", view.tick)
    plan = Plan()
    plan.note(f"secret {view.tick}", at=view.workers[0])
    plan.draw([(0, 0), (0, 1)], "red")
    return plan
"""
STDIO = """
import json, sys
for line in sys.stdin:
    notes = [f"piped {json.loads(line)['tick']}"] + ["x" * 300] * 1000
    print(json.dumps({"notes": notes}), flush=True)
"""
PIPED = f"two=stdio:{shlex.quote(sys.executable)} -S piped.py"


def test_notes_and_logs_are_shown_by_tick_and_change_no_replay(tmp_path):
    write(tmp_path, {"noting.py": NOTING, "piped.py": STDIO})
    flags = "--seed", "s", "--ticks", 30, "--rules", "contest", "--replay", "m.fogline"
    noted = fogline_json("run", "one=noting.py", PIPED, *flags, cwd=tmp_path)
    assert noted["bots"]["two"]["rejections"] == {}
    logs = json.loads((tmp_path / "m.notes.json").read_text())["players"]["one"]
    assert logs.pop("1")["log"] == ["loading", "printed in 1"]
    assert [each["log"] for each in logs.values()] == [[f"printed in {n}"] for n in range(2, 31)]
    shown = fogline("replay", "show", "m.fogline", "--tick", 7, cwd=tmp_path).stdout
    for text in (
        "]: secret 7\n",
        "draws [0, 0] [0, 1] in red",
        "| printed in 7",
        "piped 7",
        "C Core",
    ):
        assert text in shown
    assert "\nC Core" in shown
    fogged = fogline("replay", "show", "m.fogline", "--tick", 7, "--player", "two", cwd=tmp_path)
    assert ("piped 7" in fogged.stdout, "secret" in fogged.stdout) == (True, False)
    assert b"secret" not in gzip.decompress((tmp_path / "m.fogline").read_bytes())

    quiet = fogline_json("run", "one=idle", "two=idle", *flags, cwd=tmp_path)
    assert quiet["checksum"] == noted["checksum"]
    assert not (tmp_path / "m.notes.json").exists()
    assert "ticks 1 to 31" in error_of(
        fogline("replay", "show", "m.fogline", "--tick", 99, cwd=tmp_path)
    )
    assert "replay view m.fogline" in error_of(fogline("watch", "m.fogline", cwd=tmp_path))


def test_a_tournament_gives_each_author_only_its_own_notes(tmp_path):
    write(tmp_path, {"noting.py": NOTING, "rival.py": WAITS})
    flags = "--no-sandbox", "--ticks", 1, "--seeds", 1, "--out", "cup"
    fogline_json("tournament", "noting.py", "rival.py", *flags, cwd=tmp_path)
    assert {path.parent.name for path in tmp_path.glob("cup/entrants/*/*.notes.json")} == {"noting"}


def test_debug_gets_the_notes_of_a_match_on_a_server_back_from_its_link(tmp_path):
    write(tmp_path, {"noting.py": NOTING})
    with ServerProcess(tmp_path) as server:
        headers = {"Authorization": f"Bearer {server.admin_token}"}
        settings = {"ticks": 3, "pacing": "lockstep", "min_players": 1}
        with httpx.Client(base_url=f"{server.url}/api", headers=headers, trust_env=False) as admin:
            match_id = admin.post("/matches", json=settings).json()["id"]
            seat = admin.post(f"/matches/{match_id}/players", json={"name": "one"}).json()
        fogline_json(
            "bot", "noting.py", "--url", seat["url"], "--token", seat["token"], cwd=tmp_path
        )
        link = f"{server.url}/matches/{match_id}/replay#tick=2"
        assert "secret" not in fogline("replay", "show", link, "--tick", 2, cwd=tmp_path).stdout
        fogline("replay", "debug", link, "noting.py", "--player", "one", cwd=tmp_path)
        assert "secret 3" in fogline("replay", "show", link, "--tick", 3, cwd=tmp_path).stdout


def test_show_has_a_timeline_and_points_out_a_stall(tmp_path):
    flags = "--seed", "s", "--ticks", 210, "--rules", "contest", "--replay", "m"
    result = fogline_json("run", "farmer", "idle", *flags, cwd=tmp_path)
    players = fogline_json("replay", "show", "m", cwd=tmp_path)["players"]
    timeline = players["farmer"]["timeline"]
    assert [sample["tick"] for sample in timeline] == [50, 100, 150, 200, 210]
    assert timeline[-1]["deposited"] == result["standings"][0]["deposited"] > 0
    told = fogline("replay", "show", "m", cwd=tmp_path).stdout.partition("idle built")[2]
    assert (
        "Stalled: no score, deposit or damage in ticks 2-210. No Unit moved after tick 1." in told
    )
    assert "No failures" not in told
