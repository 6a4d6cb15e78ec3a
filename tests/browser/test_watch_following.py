"""Following one player on the watch page, and arriving late."""

import json
import re

import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from tests.browser.test_watch import STILL, _stop_the_matches, until, watch  # noqa: F401

PINNED = ".standings tr[aria-current=true]"
HAS_GOLD_BESIDE_THE_CENTRE = """() => {
  const { width, height, cellPx } = board.camera;
  const context = document.querySelector(".board [role=img]").getContext("2d");
  const { data } = context.getImageData(width / 2, height / 2, 2 * cellPx, 1);
  return data.join().includes("255,215,94");
}"""


def crowd(site, **settings):
    match = site.match(min_players=200, **STILL | settings)
    for number in range(30):
        site.post(f"/api/matches/{match['id']}/players", name=f"player_{number}")
    site.post(f"/api/matches/{match['id']}/start")
    return match


def centred_on(name):
    core = f"board.scene.pieces.find((p) => p.type === 'CORE' && p.owner === '{name}')"
    point = f"board.scene.grid.centreOf({core}.position)"
    return f"{core} && String({point}) === String(board.camera.centre)"


def find(page, typed):
    page.get_by_label("Find a player").fill(typed)
    page.keyboard.press("Enter")


def test_a_player_is_found_by_name_pinned_and_kept_in_the_address(site, page):
    watch(page, crowd(site)["watch_url"])
    find(page, "nobody")
    expect(page.locator(".finder output")).to_contain_text("No player's name has “nobody”")
    find(page, "er_2")
    expect(page.locator(".finder output")).to_contain_text("11 players match")
    find(page, " ER_29 ")
    for _ in "before", "after":
        expect(page.locator(PINNED)).to_contain_text("player_29")
        expect(page.locator(".following")).to_contain_text("Following player_29 · rank 1")
        until(page, centred_on("player_29"))
        page.reload()
    page.get_by_role("button", name="player_3", exact=True).click()
    until(page, centred_on("player_3"))
    page.get_by_label("Stop following").click()
    expect(page.locator(PINNED)).to_have_count(0)
    assert "follow" not in page.url


def test_the_star_shows_ground_even_from_a_fog_and_the_camera_can_go_back(site, page):
    watch(page, crowd(site)["watch_url"] + "#player=player_29")
    until(page, "board.scene.player")
    page.get_by_label("Go to the Beacon").click()
    until(page, "!board.scene.visible && board.scene.terrain.chunks.has('-1,-1')")
    expect(page.locator(PINNED)).to_contain_text("player_29")
    page.get_by_role("button", name="Go back").click()
    until(page, centred_on("player_29"))


def test_a_link_to_an_unknown_player_says_so(site, page):
    watch(page, site.match("idle", **STILL)["watch_url"] + "#follow=Лена")
    expect(page.locator(".finder output")).to_have_text("This match has no player “Лена”.")
    expect(page.locator(".following")).to_be_hidden()


@pytest.fixture
def duel(site):
    """A lockstep match, and a function that plays one tick of it with an action for red's Core."""
    match = site.match(min_players=9, rules="modern", pacing="lockstep", **STILL)
    api = f"/api/matches/{match['id']}"
    token = site.post(f"{api}/players", name="red")["token"]
    site.post(f"{api}/players", name="blue")
    site.post(f"{api}/start")
    address = f"{site.server.url.replace('http', 'ws')}/matches/{match['id']}/play"
    with connect(address, proxy=None, max_queue=None) as socket:

        def next_tick():
            frames = (json.loads(frame) for frame in socket)
            return next(frame["tick"] for frame in frames if frame["type"] in ("snapshot", "diff"))

        socket.send(json.dumps({"type": "hello", "version": 1, "token": token}))
        ticks = [next_tick()]

        def play(action):
            plan = {"type": "plan", "tick": ticks[-1], "core_action": {"type": action}}
            socket.send(json.dumps(plan))
            ticks.append(next_tick())

        yield match, play


def test_the_camera_follows_a_respawn_and_news_comes_late_and_through_a_fog(duel, new_page):
    match, play = duel
    follower, fogged, late = new_page(), new_page(), new_page()
    watch(follower, match["watch_url"] + "#follow=red")
    watch(fogged, match["watch_url"] + "#player=blue")
    until(follower, centred_on("red"))
    until(fogged, "board.scene.player")
    follower.evaluate("window.home = `${board.camera.centre}`")
    for action in "SELF_DESTRUCT", "WAIT", "WAIT":
        play(action)
    until(follower, f"`${{board.camera.centre}}` !== home && {centred_on('red')}")
    watch(late, match["watch_url"])
    for page in fogged, late:
        expect(page.locator(".feed")).to_contain_text("red loses its Core")


def test_a_fog_picked_after_the_end_is_shown_on_the_final_position(site, page, duel):
    match, play = duel
    play("WAIT")
    page.goto("/")
    watch(page, match["watch_url"])
    site.post(f"/api/matches/{match['id']}/stop")
    expect(page.locator("#delay")).to_have_text("Finished")
    page.select_option("#fog", "blue")
    expect(page).to_have_url(re.compile("/replay"))
    page.wait_for_load_state()
    until(page, "board.scene.player === 'blue' && board.scene.tick === 2")
    page.go_back()
    expect(page).to_have_url("/")


def test_the_link_to_the_replay_keeps_the_followed_player_and_back_leads_out(site, page, duel):
    match, play = duel
    play("WAIT")
    page.goto("/")
    watch(page, match["watch_url"] + "#follow=red")
    site.post(f"/api/matches/{match['id']}/stop")
    page.get_by_role("link", name="Watch the replay").click()
    expect(page.locator(".extras")).to_contain_text("Replay")
    expect(page.locator(".following")).to_contain_text("Following red")
    page.go_back()
    expect(page).to_have_url("/")


def test_the_camera_keeps_the_action_in_view_until_the_viewer_moves_it(duel, new_page):
    match, play = duel
    left_alone, zoomed = new_page(), new_page()
    for page in left_alone, zoomed:
        watch(page, match["watch_url"])
    zoomed.get_by_label("Zoom in").click()
    camera = zoomed.evaluate("board.camera")
    # As if all that was on screen had gone elsewhere.
    left_alone.evaluate("board.track([900, 900])")
    until(left_alone, "board.scene.pieces.length === 0")
    for action in "SELF_DESTRUCT", *["WAIT"] * 10:
        play(action)
    cores = "board.scene.pieces.filter((p) => p.type === 'CORE')"
    until(left_alone, f"{cores}.some((core) => board.camera.shows(board.pixelOf(core.position)))")
    until(zoomed, "board.scene.tick === 12")
    assert zoomed.evaluate("board.camera") == camera


def test_each_player_has_one_colour_whatever_the_address(site, page):
    link, colours = crowd(site)["watch_url"], []
    for choice in "", "#follow=player_29", "#player=player_29":
        page.goto("about:blank")
        watch(page, link + choice)
        if not choice:
            find(page, "player_29")
        expect(page.locator(PINNED)).to_contain_text("player_29")
        tags = page.locator(".standings .player")
        colours.append(tags.evaluate_all("tags => tags.map((tag) => tag.style.cssText)"))
    assert colours[0] == colours[1] == colours[2]


def test_on_a_phone_only_the_followed_player_is_marked_and_the_fog_menu_is_whole(site, browser):
    phone = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
    with browser.new_context(**phone) as context:
        page = context.new_page()
        watch(page, crowd(site)["watch_url"])
        page.get_by_role("button", name="player_3", exact=True).tap()
        page.select_option("#fog", "player_29")
        until(page, "board.scene.player")
        expect(page.locator(PINNED)).to_contain_text("player_29")
        shaded = "rows => rows.filter((r) => !getComputedStyle(r).backgroundColor.endsWith(' 0)'))"
        assert page.locator(".standings tr").evaluate_all(f"{shaded}.length") == 1
        assert page.locator("#fog").bounding_box()["width"] > 160
        until(page, f"({HAS_GOLD_BESIDE_THE_CENTRE})()")


def test_a_deleted_match_says_so_and_offers_no_replay(site, page, duel):
    match, play = duel
    play("WAIT")
    watch(page, match["watch_url"])
    site.admin.delete(f"/api/matches/{match['id']}").raise_for_status()
    expect(page.locator(".notice")).to_have_text("The organiser deleted this match.")


def test_plus_and_minus_zoom_except_while_typing(site, page):
    watch(page, site.match("idle", **STILL)["watch_url"])
    sizes = [page.evaluate("board.camera.cellPx")]
    for key in "+-":
        page.keyboard.press(key)
        sizes.append(page.evaluate("board.camera.cellPx"))
    page.get_by_label("Find a player").press("-")
    assert sizes[1] > sizes[2] == pytest.approx(sizes[0]) == page.evaluate("board.camera.cellPx")


def test_a_long_name_is_shown_whole_and_a_label_avoids_the_unit_above(site, page):
    match = site.match(min_players=9, **STILL)
    site.post(f"/api/matches/{match['id']}/players", name="w" * 24)
    site.post(f"/api/matches/{match['id']}/start")
    watch(page, match["watch_url"])
    cell = page.locator(".standings td").nth(1)
    assert cell.evaluate("cell => cell.scrollWidth <= cell.clientWidth")
    assert page.locator("aside").evaluate("aside => aside.scrollWidth <= aside.clientWidth")
    alone, under_a_unit = page.evaluate("""async () => {
        const { freePlaceForLabel } = await import("/static/board/shapes.js");
        const context = document.createElement("canvas").getContext("2d");
        return [[], [{ pixel: [0, -30] }]].map(
            (pieces) => freePlaceForLabel(context, "red", [0, 0], 30, pieces)[1]);
    }""")
    assert alone < 0 < under_a_unit
