import json
import signal
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from fogline.server import Replay
from tests.boards import act, plan
from tests.commands import FOGLINE, PATIENCE_SECONDS, environment, error_of, fogline
from tests.live import DUEL, step

FIXTURE = Path(__file__).parents[1] / "fixtures" / "replay-1-frontier-1.fogline"
STATE = """() => {
  const { tick, pieces, beacon, standings, terrain, visible, grid } = board.scene;
  const [x0, y0, x1, y1] = board.camera.region(grid);
  const ground = [];
  for (let x = x0; x <= x1; x++)
    for (let y = y0; y <= y1; y++)
      ground.push([terrain.code([x, y]), terrain.resources.has(`${x},${y}`)]);
  const objects = pieces
    .filter((p) => board.camera.shows(board.pixelOf(p.position)))
    .map((p) => [p.id, p.position, p.hp, p.cargo ?? 0, p.shield ?? 0])
    .sort();
  const seen = [...(visible ?? [])].sort();
  return JSON.stringify({ tick, objects, beacon, standings, ground, seen });
}"""


def read_until(socket, *types):
    while json.loads(socket.recv(PATIENCE_SECONDS))["type"] not in types:
        pass


def socket_of(site, match, role):
    url = f"ws{site.server.url.removeprefix('http')}/matches/{match['id']}/{role}"
    return connect(url, proxy=None)


def hello(socket, token):
    socket.send(json.dumps({"type": "hello", "version": 1, "token": token}))


@pytest.fixture(scope="module", params=["classic", "frontier"])
def bot_match(site, request):
    match = site.match("champion", "raider", rules=request.param, ticks=15, pacing="lockstep")
    with socket_of(site, match, "watch") as socket:
        hello(socket, match["watch_token"])
        read_until(socket, "end")
    return f"/matches/{match['id']}/replay"


@pytest.fixture(scope="module")
def duel(site):
    """Red takes the Beacon, steps, and harvests where there is nothing. Blue never comes."""
    plans = [plan({2: act("PICKUP_BEACON")}), step("DOWN"), plan({2: act("HARVEST")})]
    scenario = DUEL | {"beacon": {"position": [10, 11]}}
    match = site.match(scenario=scenario, ticks=len(plans), pacing="lockstep", tick_seconds=600)
    with socket_of(site, match, "play") as socket:
        hello(socket, site.post(f"/api/matches/{match['id']}/players", name="red")["token"])
        for tick, body in enumerate(plans, 1):
            read_until(socket, "snapshot", "diff")
            socket.send(json.dumps({"type": "plan", "tick": tick} | body))
        read_until(socket, "end")
    return f"/matches/{match['id']}/replay"


def shows(page, tick, player=None):
    """Wait for the tick, through the right eyes, with ground all over an unfogged screen."""
    page.wait_for_function(
        """([tick, player]) => {
          const scene = window.board?.scene;
          if (scene?.tick !== tick || (scene.player ?? null) !== player) return false;
          const [x0, y0, x1, y1] = board.camera.region(scene.grid);
          const corners = [[x0, y0], [x0, y1], [x1, y0], [x1, y1]];
          return Boolean(player) || corners.every((cell) => scene.terrain.code(cell) !== 14);
        }""",
        arg=[tick, player],
    )


@pytest.mark.parametrize("player", [None, "raider"])
def test_seeking_shows_the_same_state_as_playing_up_to_it(new_page, bot_match, player):
    def state_after(go_to_the_end):
        page = new_page()
        page.set_viewport_size({"width": 800, "height": 500})
        page.goto(f"{bot_match}#player={player or ''}")
        shows(page, 1, player)
        go_to_the_end(page)
        shows(page, 16, player)
        expect(page.get_by_text("The match is over.")).to_be_visible()
        state = json.loads(page.evaluate(STATE))
        page.close()
        return state

    def play(page):
        page.get_by_label("Speed").select_option("50")
        page.get_by_role("button", name="Play", exact=True).click()

    played = state_after(play)
    assert played["objects"]
    assert state_after(lambda page: page.get_by_label("Tick", exact=True).fill("16")) == played


def test_the_address_links_to_the_tick_and_the_player(page, duel):
    page.goto(f"{duel}#tick=3&player=blue")
    shows(page, 3, "blue")
    page.keyboard.press("ArrowLeft")
    page.select_option("#fog", "red")
    page.wait_for_url("**#tick=2&player=red")
    page.goto(f"{duel}#tick=999")
    shows(page, 4)


def test_a_plan_is_shown_with_its_outcome_and_a_missed_tick_as_missed(page, duel):
    page.goto(f"{duel}#tick=3")
    expect(page.locator("#plan-summary")).to_contain_text("blue missed tick 3")
    page.locator(".plan-tabs").get_by_role("button", name="red").click()
    expect(page.locator("#plan-summary")).to_have_text("red sent 1 order in tick 3; 1 failed.")
    worker = page.locator("#plan li", has_text="Worker 0002")
    expect(worker).to_contain_text("Harvest")
    expect(worker).to_contain_text("could not harvest: there is no resource on its cell")
    page.get_by_label("Step back").click()
    expect(worker).to_contain_text("Step down")
    expect(worker).to_contain_text("It moved.")


def test_the_news_is_that_of_the_ticks_before_the_one_on_show(page, duel):
    page.goto(f"{duel}#tick=4")
    expect(page.locator(".feed li")).to_have_text(["1red picks up the Beacon"])
    page.keyboard.press("Home")
    expect(page.locator(".feed li")).to_have_count(0)


def test_an_unfinished_match_says_that_it_has_no_replay_yet(page, site):
    page.goto(f"/matches/{site.match()['id']}/replay")
    expect(page.get_by_text("This match has not finished")).to_be_visible()


def test_replay_view_serves_a_file_and_leaves_nothing(page, tmp_path):
    command = [*FOGLINE, "replay", "view", FIXTURE, "--no-browser"]
    options = {"cwd": tmp_path, "env": environment(TMPDIR=str(tmp_path)), "text": True}
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as process:
        try:
            page.goto(f"{process.stdout.readline().strip()}#tick=99999")
            winner = Replay(FIXTURE).result.standings[0]
            expect(page.locator("#tick")).to_have_text("Final position")
            expect(page.locator(".standings tbody tr").first).to_contain_text(winner.name)
            page.close()
        finally:
            process.send_signal(signal.SIGINT)
    assert (process.returncode, list(tmp_path.iterdir())) == (0, [])


def test_replay_view_gives_the_readers_message_for_a_bad_file(tmp_path):
    (tmp_path / "cut.fogline").write_bytes(FIXTURE.read_bytes()[:-200])
    done = fogline("replay", "view", "cut.fogline", "--no-browser", cwd=tmp_path)
    assert error_of(done) == "fogline: cut.fogline is truncated: it ends before its seal"
