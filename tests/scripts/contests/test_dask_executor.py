import json
import subprocess

import pytest

from tests.commands import (
    FOGLINE,
    PATIENCE_SECONDS,
    error_of,
    fogline,
    fogline_json,
    needs,
)
from tests.dask_cluster import dask_cluster
from tests.hand_ins import WAITS, built_in, write

BOTS = {"ada/bot.py": built_in("champion"), "lin/bot.py": "from made import act"}
BOTS |= {"lin/bot.toml": 'build = "cp source made.py"', "lin/source": built_in("raider")}


@pytest.fixture
def cluster(tmp_path):
    needs("bwrap")
    with dask_cluster(tmp_path / "cluster") as cluster:
        yield cluster


def test_a_lost_worker_changes_no_result_and_an_unfit_one_is_refused_by_name(tmp_path, cluster):
    write(tmp_path, BOTS)
    cluster.add_workers("one", "two")
    arguments = ["tournament", "ada", "lin", "--rules", "contest", "--ticks", "40", "--seeds", "3"]
    arguments += ["--seed", "s"]
    command = [*FOGLINE, *arguments, "--cluster", cluster.address, "--out", "far", "--json"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as playing:
        cluster.kill_in_mid_match("one", (tmp_path / "far/tournament.json").exists)
        far = json.loads(playing.communicate(timeout=2 * PATIENCE_SECONDS)[0])
    near = fogline_json(*arguments, cwd=tmp_path)
    assert far["ratings"] == near["ratings"]
    assert [m["checksum"] for m in far["matches"]] == [m["checksum"] for m in near["matches"]]
    assert (tmp_path / "far/entrants/ada/match-0006.log").exists()
    snapshots_sent = (tmp_path / "cluster/two/log").read_text().count("Starting Worker plugin fog")
    assert 2 <= snapshots_sent <= 4  # Once each, and again if the kill met their sharing.
    assert not list(tmp_path.glob("cluster/two/**/made.py"))

    cluster.add_workers("bare", PATH=str(tmp_path))
    done = fogline(*arguments, "--cluster", cluster.address, cwd=tmp_path)
    assert "the worker bare (tcp://127.0.0.1" in error_of(done)
    assert "no bwrap" in done.stderr


def test_a_worker_that_dies_on_getting_a_snapshot_stops_nothing(tmp_path, cluster):
    dies = "from fogline.scripts.players.snapshots.snapshot import Snapshot\n"
    dies += "import os; Snapshot.unpack = lambda *_: os._exit(1)"
    write(tmp_path, {"dies.py": dies, "mine.py": "def act(view): pass"})
    cluster.add_workers("good")
    cluster.add_workers("frail", DASK_DISTRIBUTED__WORKER__PRELOAD=str([f"{tmp_path}/dies.py"]))
    flags = "--ticks", 2, "--seeds", 1, "--cluster", cluster.address
    assert fogline_json("compare", "mine.py", "idle", *flags, cwd=tmp_path)["draws"] == 2
    assert cluster.processes["frail"].poll() == 1


def test_a_worker_of_another_version_is_refused(tmp_path, cluster):
    write(tmp_path, {"old/fogline-0.1.dist-info/METADATA": "Name: fogline\nVersion: 0.1"})
    write(tmp_path, {"mine.py": WAITS})
    cluster.add_workers("old", PYTHONPATH=str(tmp_path / "old"))
    done = fogline("compare", "mine.py", "idle", "--cluster", cluster.address, cwd=tmp_path)
    assert "worker old" in error_of(done)
    assert "it has Fogline 0.1 " in done.stderr


def test_a_wrong_address_is_named(tmp_path):
    done = fogline("compare", "idle", "idle", "--cluster", "ftp://127.0.0.1:1", cwd=tmp_path)
    assert "tls://HOST:8786, not ftp://127.0.0.1:1" in error_of(done)
