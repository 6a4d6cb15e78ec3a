import json
import re
import signal
import time

import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from tests.browser.conftest import PATIENCE_MS
from tests.browser.test_play import Bot
from tests.commands import ServerProcess

MARKUP = "<img src=x onerror=alert(1)>"
STILL = {"tick_seconds": 600, "spectator_delay": 0}


@pytest.fixture(autouse=True)
def _stop_the_matches(site):
    yield
    for match in site.admin.get("/api/matches").json()["matches"]:
        site.admin.post(f"/api/matches/{match['id']}/stop")


def until(page, condition):
    """As a function: the pages' CSP refuses a bare expression from the second try on."""
    page.wait_for_function(f"() => window.board?.scene && ({condition})")


def watch(page, link):
    """Returns the regions that the page asks for, and the errors that it is sent."""
    regions, errors = [], []

    def note(found, field):
        return lambda frame: found.extend(filter(None, [json.loads(frame).get(field)]))

    def listen(socket):
        socket.on("framesent", note(regions, "region"))
        socket.on("framereceived", note(errors, "error"))

    page.on("websocket", listen)
    page.goto(link)
    until(page, "true")
    return regions, errors


def settle(page, regions, errors):
    """Wait until the page has asked for all that is on screen, or was refused."""
    wanted = [n // 32 * 32 for n in page.evaluate("board.camera.region(board.scene.grid)")]
    give_up = time.monotonic() + PATIENCE_MS / 1000
    while not errors and regions[-1:] != [wanted]:
        assert time.monotonic() < give_up, (wanted, regions)
        page.evaluate("new Promise(requestAnimationFrame)")


@pytest.mark.parametrize(("rules", "ground"), [("classic", "Obstacle"), ("frontier", "Mountain")])
def test_a_spectator_sees_the_match_advance_and_end(site, page, rules, ground):
    match = site.match("farmer", "raider", rules=rules, tick_seconds=0.1, ticks=0)
    watch(page, f"{match['watch_url']}#token={match['watch_token']}")
    expect(page.locator("#delay")).to_have_text("Live")
    expect(page.locator("aside")).to_contain_text(ground)
    picture = "document.querySelector('[aria-label=\"The map\"]').toDataURL()"
    page.evaluate(f"window.first = {{tick: board.scene.tick, picture: {picture}}}")
    until(page, f"board.scene.tick > first.tick + 2 && {picture} !== first.picture")
    until(page, "board.scene.standings.some((row) => row.deposited)")
    site.post(f"/api/matches/{match['id']}/stop")
    expect(page.locator(".notice")).to_contain_text("The match was stopped.")
    expect(page.get_by_role("link", name="Watch the replay")).to_be_visible()


def test_a_link_opened_after_the_end_leads_to_the_end_of_the_replay(site, page):
    match = site.match("idle", ticks=2, pacing="lockstep")
    page.goto("/")
    expect(page.locator(f"#match-{match['id']}")).to_contain_text("idle wins")
    page.goto(f"{match['watch_url']}#token={match['watch_token']}")
    expect(page).to_have_url(re.compile(f"/matches/{match['id']}/replay"))
    expect(page.locator("#tick")).to_have_text("Final position")


def test_the_fog_switch_shows_what_one_player_sees(site, page):
    watch(page, site.match("idle", "idle", **STILL)["watch_url"])
    cores = "board.scene.pieces.filter((piece) => piece.type === 'CORE').length"
    page.select_option("#fog", "idle_2")
    until(page, f"board.scene.player === 'idle_2' && board.scene.visible.size && {cores} === 1")
    page.select_option("#fog", "")
    until(page, f"!board.scene.visible && {cores} === 2")


def test_a_delayed_view_shows_its_delay(site, page):
    match = site.match(pacing="lockstep", tick_seconds=600, ticks=0, spectator_delay=5)
    seat, tick = site.post(f"/api/matches/{match['id']}/players", name="red"), 12
    with connect(seat["url"], proxy=None) as socket:
        socket.send(json.dumps({"type": "hello", "version": 1, "token": seat["token"]}))
        red = Bot(socket)
        red.submit(1, {})
        page.goto(match["watch_url"])
        expect(page.locator(".notice")).to_contain_text("begins when")
        for played in range(2, tick):
            red.submit(played, {})
        expect(page.locator("#tick")).to_have_text(f"Tick {tick - 5}")
        expect(page.locator("#delay")).to_have_text("5 ticks behind")
        expect(page.locator(".notice")).to_be_hidden()
        assert site.post(f"/api/matches/{match['id']}/pause")["tick"] == tick
    with page.expect_websocket() as opened:
        received = []
        page.on("websocket", lambda socket: socket.on("framereceived", received.append))
        page.reload()
    if not any('"recap"' in frame for frame in received):
        opened.value.wait_for_event("framereceived", lambda frame: '"recap"' in frame)
    until(page, "true")
    [recap] = [json.loads(frame) for frame in received if '"recap"' in frame]
    assert recap["since_tick"] == 1 <= recap["scores"][-1]["tick"] <= tick - 5
    expect(page.locator(".notice")).to_contain_text("Paused by the organiser.")


def test_a_restart_while_a_delayed_view_plays_out_leaves_one_tick_on_show(
    page, tmp_path, allowed_errors
):
    allowed_errors.append("ERR_CONNECTION_")
    with ServerProcess(tmp_path) as server:

        def post(path, **body):
            admin = {"Authorization": f"Bearer {server.admin_token}"}
            return page.request.post(f"{server.url}/api/{path}", data=body, headers=admin).json()

        match = post("matches", pacing="lockstep", tick_seconds=600, spectator_delay=40)
        seat = post(f"matches/{match['id']}/players", name="red")
        with connect(seat["url"], proxy=None) as socket:
            socket.send(json.dumps({"type": "hello", "version": 1, "token": seat["token"]}))
            post(f"matches/{match['id']}/start")
            red = Bot(socket)
            for tick in range(1, 43):
                red.submit(tick, {})
            watch(page, match["watch_url"])
            post(f"matches/{match['id']}/stop")
        server.stop(signal.SIGKILL)
        server.start()
        expect(page.locator(".notice")).to_contain_text("The match was stopped.")
        expect(page.locator("#tick")).to_have_text("Final position")
        page.close()


def test_a_delayed_view_explains_why_it_is_still_empty(site, page):
    match = site.match("idle", tick_seconds=600, spectator_delay=50)
    site.post(f"/api/matches/{match['id']}/start")
    page.goto(match["watch_url"])
    expect(page.locator(".notice")).to_contain_text("50 ticks behind, and begins when")


@pytest.mark.parametrize("size", [(3000, 400), (400, 2400), (1360, 1048)])
def test_panning_and_zooming_ask_for_regions_that_are_granted(site, page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    regions, errors = watch(page, site.match("idle", rules="frontier", **STILL)["watch_url"])
    settle(page, regions, errors)
    page.get_by_label("Zoom out").evaluate("button => { for (let n = 15; n--; ) button.click() }")
    settle(page, regions, errors)
    for _ in range(2):
        page.mouse.move(320, 330)
        page.mouse.down()
        page.mouse.move(20, 130)
        page.mouse.up()
        settle(page, regions, errors)
    page.select_option("#fog", "idle")  # Its answer comes after all the others.
    until(page, "board.scene.player")
    assert errors == []
    assert len(regions) >= 2


def test_a_server_that_grants_small_regions_can_be_watched(page, tmp_path):
    with ServerProcess(tmp_path, "--limit-look-cells", 40) as server:
        admin = {"Authorization": f"Bearer {server.admin_token}"}
        settings = STILL | {"min_players": 1}
        match = page.request.post(f"{server.url}/api/matches", data=settings, headers=admin).json()
        bots = f"{server.url}/api/matches/{match['id']}/bots"
        page.request.post(bots, data={"bot": "idle"}, headers=admin)
        _, errors = watch(page, match["watch_url"])
        page.evaluate("board.camera.zoom(0.01); board.centreOn([1000, 1000])")
        until(page, "board.scene.pieces.length === 0")
        assert set(errors) == {"INVALID_REGION"}
        page.close()


def test_any_player_of_a_crowded_world_can_be_watched(site, page):
    match = site.match(min_players=200, **STILL)
    for number in range(80):
        site.post(f"/api/matches/{match['id']}/players", name=f"player_{number}")
    site.post(f"/api/matches/{match['id']}/start")
    watch(page, match["watch_url"])
    expect(page.locator(".standings tbody tr")).to_have_count(10)
    assert 8 <= page.evaluate("new Set(board.scene.pieces.map((p) => p.owner)).size") < 80
    page.focus("#fog")
    page.select_option("#fog", "player_79")
    own = "board.scene.pieces.find((piece) => piece.controlled)"
    until(page, f"{own} && board.camera.shows(board.pixelOf({own}.position))")


@pytest.mark.parametrize(
    ("fragment", "words"), [("", "This match is private"), ("#token=wrong", "has no valid token")]
)
def test_a_wrong_token_gets_plain_words_and_the_right_one_gets_in(site, page, fragment, words):
    match = site.match("idle", tick_seconds=600)
    page.goto(match["watch_url"] + fragment)
    expect(page.locator(".notice")).to_contain_text(words)
    expect(page.locator("aside:visible, #fog:visible")).to_have_count(0)
    page.goto(f"{match['watch_url']}#token={match['watch_token']}")
    expect(page.locator("#tick")).to_have_text("Tick 1 of 1000")


def test_an_unknown_match_gets_plain_words(page):
    page.goto("/matches/nothing/watch")
    expect(page.locator(".notice")).to_contain_text("This server has no such match.")


def test_names_stay_text(site, page):
    """The server allows no such name, so its frames are changed on their way."""

    def rename(socket):
        server = socket.connect_to_server()
        server.on_message(lambda frame: socket.send(frame.replace('"idle"', json.dumps(MARKUP))))

    page.route_web_socket(re.compile("/watch$"), rename)
    page.goto(site.match("idle", **STILL)["watch_url"])
    expect(page.locator(".standings .player")).to_have_text(MARKUP)
    expect(page.locator("#fog")).to_contain_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)


@pytest.mark.parametrize("path", ["/", *(f"/matches/a/{p}" for p in ("watch", "play", "replay"))])
def test_pages_carry_a_strict_policy(site, path):
    policy = site.admin.get(path).headers["Content-Security-Policy"]
    sources = dict(rule.split(maxsplit=1) for rule in policy.split("; "))
    assert sources["default-src"] == sources["frame-ancestors"] == "'none'"
    assert set(sources.values()) == {"'none'", "'self'"}


def test_hidden_standings_appear_at_the_end(site, page):
    created = site.admin.post("/api/matches", json=STILL | {"public_standings": False}).json()
    api = f"/api/matches/{created['id']}"
    site.admin.post(f"{api}/players", json={"name": "red"})
    site.admin.post(f"{api}/start")
    watch(page, created["watch_url"])
    expect(page.get_by_text("Hidden until the end.")).to_be_visible()
    expect(page.get_by_label("Score to chart")).to_be_hidden()
    site.admin.post(f"{api}/stop")
    expect(page.locator("table.standings")).to_contain_text("red")
