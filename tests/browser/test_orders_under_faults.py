"""Orders given between reloads, network cuts and crashes, checked against the replay."""

import os
import random
import signal
from collections import Counter

import pytest

from fogline.server import Replay
from tests.boards import piece, scenario, uid
from tests.browser.relay import Relay

SEEDS = os.environ.get("ORDER_SEEDS", "1").split(",")
FAULTS = ["reload"] * 4 + ["cut"] * 3 + ["swallow"] * 2 + ["swallow and reload"] * 2 + ["crash"]
# Keeps every row and log line that the page has shown, across reloads.
_RECORDER = """new MutationObserver(() => {
  const shown = new Set(JSON.parse(sessionStorage.shown ?? "[]"));
  for (const row of document.querySelectorAll("#roster button")) {
    shown.add(`${row.querySelector("b").textContent}: ${row.querySelector(".order")?.textContent}`);
  }
  for (const line of document.querySelectorAll("#log button")) shown.add(line.textContent);
  sessionStorage.shown = JSON.stringify([...shown]);
}).observe(document, {subtree: true, childList: true, characterData: true})"""
_DEADLINE_IS_NEAR = "() => parseFloat(document.querySelector('#countdown').textContent) <= 0.1"


def suffer(fault, page, relay, server):
    if fault == "crash":
        server.stop(signal.SIGKILL)
        server.start()
    if fault == "cut" or "swallow" in fault:
        relay.cut()
    if "reload" in fault:
        page.reload()
    relay.thaw()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_saved_order_is_played_once_and_any_other_played_or_reported(
    site, page, allowed_errors, tmp_path, seed
):
    allowed_errors.append("WebSocket")
    chance = random.Random(seed)
    # Worker 1 walks all the time. Each of the others gets one order, so that it can be counted.
    numbers = range(1, len(FAULTS) + 2)
    fleet = [piece(99, "CORE", (0, 5)), *(piece(n, "WORKER", (2 * n, 2)) for n in numbers)]
    start = scenario({"red": fleet})
    path = "/matches/" + site.match(scenario=start, tick_seconds=0.4, ticks=5000)["id"]
    token = site.post(f"/api{path}/players", name="red")["token"]
    page.add_init_script(_RECORDER)

    def select(number):
        page.locator("#roster").get_by_text(f"Worker {number}", exact=True).dispatch_event("click")

    with Relay(site.server.port) as relay:
        page.goto(f"{relay.url}{path}/play#token={token}")
        for number, fault in enumerate(chance.sample(FAULTS, len(FAULTS)), 2):
            select(1)
            for key in ["ArrowUp"] * 8 + ["Enter"]:
                page.keyboard.press(key)
            select(number)
            if chance.random() < 0.5:
                page.wait_for_function(_DEADLINE_IS_NEAR)
            if "swallow" in fault:
                relay.freeze()
            page.keyboard.press("s")
            if "swallow" not in fault and chance.random() < 0.5:
                page.wait_for_function("() => !/Sending/.test(saved.textContent)")
            suffer(fault, page, relay, site.server)
        select(1)
        page.keyboard.press("x")
        page.wait_for_function("() => saved.textContent.startsWith('No orders')")
        shown = page.evaluate("JSON.parse(sessionStorage.shown)")
        page.close()

    site.post(f"/api{path}/stop")
    (tmp_path / "replay").write_bytes(site.admin.get(f"/api{path}/replay").content)
    played = Counter(
        unit for moment in Replay(tmp_path / "replay") for unit in moment.plan("red").unit_actions
    )
    saved = [n for n in numbers[1:] if f"Worker {n}: Step down · saved" in shown]
    assert saved
    for n in numbers[1:]:
        is_reported = any(line.startswith(f"Worker {n}: “Step down”") for line in shown)
        allowed = (0, 1) if is_reported and n not in saved else (1,)
        assert played[uid(n)] in allowed, (n, shown)
