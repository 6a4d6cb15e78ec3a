import signal

import httpx

from tests.commands import ServerProcess


def test_a_page_at_the_wrong_node_gets_its_match_and_outlives_the_owner(
    browser, postgres, tmp_path
):
    flags = "--db", postgres.new_database(), "--admin-token", "t", "--limit-lease-seconds", 2
    with ServerProcess(tmp_path, *flags) as owner, ServerProcess(tmp_path, *flags) as other:
        admin = {"headers": {"Authorization": "Bearer t"}, "trust_env": False}
        settings = {"min_players": 1, "tick_seconds": 0.2, "spectator_delay": 0}
        match_id = httpx.post(f"{owner.url}/api/matches", json=settings, **admin).json()["id"]
        httpx.post(f"{other.url}/api/matches/{match_id}/bots", json={"bot": "farmer"}, **admin)
        assert "match created" in owner.log.read_text()
        with browser.new_page() as page:
            page.goto(f"{other.url}/matches/{match_id}/watch")
            page.wait_for_function("() => window.board?.scene?.tick > 2")
            owner.stop(signal.SIGKILL)
            tick = page.evaluate("() => board.scene.tick")
            page.wait_for_function("tick => board.scene.tick > tick + 5", arg=tick)
