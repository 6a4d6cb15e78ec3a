import json
import re
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from fogline.server import Replay
from tests.boards import act, plan
from tests.commands import FOGLINE, PATIENCE_SECONDS, environment, error_of, fogline
from tests.live import DUEL, step

FIXTURE = Path(__file__).parents[1] / "fixtures" / "replay-1-frontier-1.fogline"
TAKE_THE_BEACON = plan({2: act("PICKUP_BEACON")})
UNEXPLORED = 14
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


def play_duel(site, plans, first_tick=1, is_stopped=False, rules="classic"):
    """Red sends the plans, and blue never comes. Returns the replay's address."""
    scenario = DUEL | {"beacon": {"position": [10, 11]}, "tick": first_tick, "rules": rules}
    ticks = 100 if is_stopped else len(plans)
    match = site.match(
        rules=rules, scenario=scenario, ticks=ticks, pacing="lockstep", tick_seconds=600
    )
    with socket_of(site, match, "play") as socket:
        hello(socket, site.post(f"/api/matches/{match['id']}/players", name="red")["token"])
        for tick, body in enumerate(plans, first_tick):
            read_until(socket, "snapshot", "diff")
            socket.send(json.dumps({"type": "plan", "tick": tick} | body))
        if is_stopped:
            read_until(socket, "diff")
            site.post(f"/api/matches/{match['id']}/stop")
        read_until(socket, "end")
    return f"/matches/{match['id']}/replay"


@pytest.fixture(scope="module")
def duel(site):
    """Red takes the Beacon, steps, and harvests where there is nothing."""
    return play_duel(site, [TAKE_THE_BEACON, step("DOWN"), plan({2: act("HARVEST")})])


@pytest.fixture(scope="module")
def late_duel(site):
    """It starts at tick 15, and is stopped in tick 19."""
    return play_duel(site, [{}, TAKE_THE_BEACON, {}, {}], first_tick=15, is_stopped=True)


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
    page.wait_for_url(re.compile("#tick=2&player=red&"))
    page.goto(f"{duel}#tick=999")
    shows(page, 4)


def test_a_plan_is_shown_with_its_outcome_and_a_missed_tick_as_missed(page, duel):
    page.goto(f"{duel}#tick=3")
    expect(page.locator("#plan-summary")).to_have_text("blue missed tick 3: it was not connected.")
    page.locator(".plan-tabs").get_by_role("button", name="red").click()
    expect(page.locator("#plan-summary")).to_have_text("red sent 1 order in tick 3; 1 failed.")
    worker = page.locator("#plan li", has_text="Worker 0002")
    expect(worker).to_contain_text("Harvest")
    expect(worker).to_contain_text("could not harvest: there is no resource on its cell")
    page.get_by_label("Step back").click()
    expect(worker).to_contain_text("Step down")
    expect(worker).to_contain_text("It moved.")


def test_the_news_ends_at_the_tick_on_show_and_a_click_goes_to_its_tick(page, late_duel):
    page.goto(f"{late_duel}#tick=19&plans=red")
    news = page.locator(".feed li")
    expect(news).to_have_text(["16red picks up the Beacon"])
    news.get_by_role("button").click()
    shows(page, 16)
    expect(page.locator("#plan")).to_contain_text("Pick up the Beacon")
    page.keyboard.press("Home")
    expect(news).to_have_count(0)


def test_marks_lead_to_the_beacon_and_to_the_chosen_players_failures(page, duel):
    page.goto(f"{duel}#tick=2&plans=blue")
    marks, menu = page.locator(".moment-marks i"), page.get_by_label("What to mark")
    expect(marks).to_have_text(["▲", "★"])
    page.locator(".plan-tabs").get_by_role("button", name="red").click()
    expect(marks).to_have_text(["▲", "★", "✕"])
    page.get_by_label("Next mark").click()
    shows(page, 3)
    expect(page.locator("#moment")).to_contain_text("red failed: there is no resource")
    expect(page.locator("#plan li").first).to_contain_text("could not harvest")
    page.keyboard.press("p")
    shows(page, 1)
    expect(page.locator("#plan-summary")).to_contain_text("blue missed tick 1")
    page.locator(".plan-tabs").get_by_role("button", name="red").click()
    menu.select_option(label="✕ NOT_RESOURCE_CELL (1)")
    expect(marks).to_have_text(["✕"])
    marks.click()
    shows(page, 3)
    expect(page.get_by_label("Previous mark")).to_be_disabled()


def test_late_ticks_are_marked_and_counted(site, page):
    match = site.match(scenario=DUEL, ticks=3, tick_seconds=0.05, min_players=2)
    token = site.post(f"/api/matches/{match['id']}/players", name="red")["token"]
    site.post(f"/api/matches/{match['id']}/players", name="blue")
    with socket_of(site, match, "play") as socket:
        hello(socket, token)
        read_until(socket, "welcome")
        site.post(f"/api/matches/{match['id']}/start")
        read_until(socket, "end")
    page.goto(f"/matches/{match['id']}/replay#plans=red")
    expect(page.locator("#moment")).to_contain_text("red missed ticks 1 to 3: no plan came in time")
    counts = ["Ticks without a plan (6)", "Failures of red (3)", "LATE (3)"]
    expect(page.get_by_label("What to mark").locator("option")).to_contain_text(counts)


@pytest.mark.parametrize("fog", ["", "blue"])
def test_a_lost_cores_mark_takes_the_camera_and_the_plans_to_the_loss(site, page, fog):
    replay = play_duel(site, [{}, {"core_action": {"type": "SELF_DESTRUCT"}}, {}], rules="modern")
    page.goto(f"{replay}#plans=blue&player={fog}")
    shows(page, 1, fog or None)
    page.locator(".moment-marks .CORE_LOST").click()
    expect(page.locator("#plan-summary")).to_contain_text("red sent 1 order in tick 2")
    page.wait_for_function("() => `${board.camera.centre}` === '10,10'")


def test_a_tie_break_is_named_and_charted(site, page):
    match = site.match("idle", "farmer", rules="contest", ticks=30, pacing="lockstep")
    with socket_of(site, match, "watch") as socket:
        hello(socket, match["watch_token"])
        read_until(socket, "end")
    deposits = site.admin.get(f"/api/matches/{match['id']}").json()["standings"][0]["deposited"]
    page.goto(f"/matches/{match['id']}/replay#tick=31")
    expect(page.locator(".notice")).to_contain_text(f"farmer wins on deposits, {deposits} to 0.")
    expect(page.get_by_label("Score to chart")).to_have_value("Resources deposited")


def test_space_plays_after_a_click_on_a_button(page, duel):
    page.goto(f"{duel}#tick=3")
    page.get_by_label("Step back").click()
    shows(page, 2)
    page.keyboard.press("Space")
    shows(page, 4)


@pytest.mark.parametrize("fog", ["", "red"])
def test_the_address_gives_the_same_picture(page, new_page, duel, fog):
    page.goto(f"{duel}#tick=2&player={fog}")
    shows(page, 2, fog or None)
    page.locator(".plan-tabs").get_by_role("button", name="red").click()
    page.get_by_label("Zoom out").click()
    page.mouse.move(400, 300)
    page.mouse.down()
    page.mouse.move(523, 351)
    page.mouse.up()
    camera = "[...board.camera.centre, board.camera.cellPx].map((n) => +n.toFixed(2)).join('_')"
    page.wait_for_function(f"() => location.hash.endsWith({camera})")
    other = new_page()
    other.goto(page.url)
    shows(other, 2, fog or None)
    expect(other.locator("#plan-summary")).to_contain_text("red sent 1 order in tick 2")
    assert other.evaluate(camera) == page.evaluate(camera)


def test_a_fog_remembers_the_ground_seen_up_to_the_tick_on_show(page, site):
    replay = play_duel(site, [step("DOWN")] * 8)
    page.goto(f"{replay}#tick=9&player=red")
    shows(page, 9, "red")
    passed = "[12, 15]"  # Beside the Worker's way, and too far from the Core.
    page.wait_for_function(f"() => board.scene.terrain.code({passed}) === 0")
    assert not page.evaluate("board.scene.visible.has('12,15')")
    page.keyboard.press("Home")
    shows(page, 1, "red")
    assert page.evaluate(f"board.scene.terrain.code({passed})") == UNEXPLORED


def test_the_header_counts_the_ticks_that_were_played(page, late_duel):
    page.goto(late_duel)
    expect(page.locator("#tick")).to_have_text("Tick 15 of 18")
    page.keyboard.press("End")
    expect(page.locator("#tick")).to_have_text("Final position")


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


@contextmanager
def viewing(file, port=0):
    command = [*FOGLINE, "replay", "view", file, "--no-browser", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment()) as process:
        try:
            yield process.stdout.readline().decode().strip()
        finally:
            process.send_signal(signal.SIGINT)


def test_a_local_leader_that_crashed_loses_and_has_a_mark_and_a_line_of_news(page, tmp_path):
    source = "from fogline.scripts import load_bot\nfarmer = load_bot('farmer')\n"
    source += "def act(view): return 1 / 0 if view.scores.deposited else farmer.act(view)"
    (tmp_path / "crasher.py").write_text(source)
    fogline("run", "crasher.py", "idle", "--seed", "s", "--replay", "m.fogline", cwd=tmp_path)
    with viewing(tmp_path / "m.fogline") as link:
        page.goto(f"{link}#tick=99999&plans=idle")
        expect(page.locator(".notice")).to_have_text("Forfeit: crasher crashed. idle wins.")
        expect(page.locator(".feed")).to_contain_text("crasher crashed")
        page.locator(".moment-marks .MISSED").click()
        expect(page.locator("#moment")).to_have_text("crasher crashed.")
        expect(page.locator("#plan-summary")).to_contain_text("ZeroDivisionError")
        page.close()


def test_a_tab_starts_afresh_when_its_port_serves_another_file(page, allowed_errors):
    allowed_errors.append("ERR_CONNECTION_")
    with viewing(FIXTURE) as link:
        page.goto(f"{link}#tick=5")
        shows(page, 5)
        page.evaluate("window.isOfTheFirstFile = true")
    with viewing(FIXTURE.with_name("replay-1-classic-1.fogline"), urlsplit(link).port):
        page.wait_for_function("() => !window.isOfTheFirstFile && window.board?.scene?.tick === 1")
        page.close()


def test_replay_view_gives_the_readers_message_for_a_bad_file(tmp_path):
    (tmp_path / "cut.fogline").write_bytes(FIXTURE.read_bytes()[:-200])
    done = fogline("replay", "view", "cut.fogline", "--no-browser", cwd=tmp_path)
    assert error_of(done) == "fogline: cut.fogline is truncated: it ends before its seal"


def test_a_leader_that_forfeits_is_last_and_tagged_on_every_page(site, page):
    scenario = DUEL | {"beacon": {"position": [10, 11]}}
    settings = {"pacing": "lockstep", "tick_seconds": 600, "forfeits": True, "min_players": 2}
    match = site.match(scenario=scenario, absent_seconds=600, **settings)
    api = f"/api/matches/{match['id']}"
    token = site.post(f"{api}/players", name="red")["token"]
    site.post(f"{api}/bots", bot="idle")
    with socket_of(site, match, "play") as socket:
        hello(socket, token)
        for tick, body in enumerate([TAKE_THE_BEACON, {}], 1):
            read_until(socket, "snapshot", "diff")
            socket.send(json.dumps({"type": "plan", "tick": tick} | body))
        read_until(socket, "diff")
        page.goto(f"{match['watch_url']}#token={match['watch_token']}&follow=red")
        expect(page.locator(".following")).to_contain_text("rank 1")
    site.admin.post(f"{api}/crash", headers={"Authorization": f"Bearer {token}"})
    rows, final = page.locator("tbody tr"), ["1blue", "2redForfeit: crashed"]
    expect(rows).to_contain_text(final)
    expect(page.locator(".following")).to_contain_text("rank 2")
    for path in "", f"/play#token={token}":
        page.goto(f"/matches/{match['id']}{path}")
        expect(rows).to_contain_text(final)
    for tick, order in (3, ["red", "blue"]), (4, final):
        page.goto("about:blank")
        page.goto(f"/matches/{match['id']}/replay#tick={tick}")
        shows(page, tick)
        expect(rows).to_contain_text(order)
    expect(page.get_by_text("Forfeit: red crashed. blue wins.")).to_be_visible()
