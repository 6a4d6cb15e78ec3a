import json
import sys
import time

import httpx
import pytest

from tests.commands import PATIENCE_SECONDS, ServerProcess


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files")
def test_a_match_outlasts_a_full_disk_that_also_holds_the_log(tmp_path):
    import resource

    def wait_for(is_true):
        give_up = time.monotonic() + PATIENCE_SECONDS
        while not is_true(summary := http.get(match).json()):
            assert time.monotonic() < give_up, summary
            time.sleep(0.02)
        return summary

    def limit_files(most_bytes):
        limits = most_bytes, resource.RLIM_INFINITY
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)

    admin = {"Authorization": "Bearer admin"}
    with (
        ServerProcess(tmp_path, "--admin-token", "admin") as server,
        httpx.Client(base_url=server.url, headers=admin, trust_env=False) as http,
    ):
        created = http.post("/api/matches", json={"ticks": 0, "tick_seconds": 0.02})
        match = f"/api/matches/{created.json()['id']}"
        http.post(f"{match}/players", json={"name": "red"})
        http.post(f"{match}/start")
        limit_files(1)
        stuck_at = wait_for(lambda summary: summary["reason"] == "STORAGE")["tick"]
        health = http.get("/healthz")
        assert (health.status_code, health.json()["message"]) == (503, "SQLite: disk I/O error")
        limit_files(resource.RLIM_INFINITY)
        wait_for(lambda summary: summary["tick"] > stuck_at + 2)
    events = [json.loads(line)["event"] for line in server.log.read_text().splitlines()]
    assert "writing works again" in events
