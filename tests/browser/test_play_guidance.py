"""What the play page tells a newcomer: jams, questions, aim, and the score."""

import pytest
from playwright.sync_api import expect

from fogline.engine.rulesets import CONTEST
from tests.boards import piece, scenario, uid, under_every_base
from tests.browser.test_play import CORE, WORKER, Player


@pytest.fixture
def play(site, page):
    return lambda *arguments, **options: Player(site, page, *arguments, **options)


def button(player, name):
    return player.page.get_by_role("button", name=name)


@under_every_base
def test_a_new_unit_that_blocks_the_way_home_is_named_and_moved_aside(play, rules):
    red = play(rules.name, [CORE, piece(2, "WORKER", (2, 2), cargo=1)])
    red.press("1")
    red.end_turns()
    red.click([2, 2])
    red.reads("#prompt", "Worker 1 cannot get through: Worker 2 is in the way")
    red.click([0, 2], times=2)
    red.press("u")
    red.end_turns(3)
    expect(red.page.locator("#log")).not_to_contain_text("finished its order")
    expect(red.page.locator("#log .bad")).to_have_count(int(rules.has_standing_orders))
    button(red, "Move Worker 2 aside").click()
    expect(red.page.locator("#prompt")).to_be_hidden()
    red.end_turns(3)
    red.reads("#log", "Worker 1 deposited 1.")
    red.reads("#score", "Resources deposited1")


def test_the_zone_is_drawn_and_a_carrier_outside_it_is_sent_there(play, page):
    edge = CONTEST.zone_radius
    red = play(
        "contest",
        [CORE, piece(2, "WORKER", (edge + 1, 0))],
        blue=[piece(9, "CORE", (-9, -9))],
        map={"beacon": {"carrier_id": uid(2)}},
    )
    red.reads("body", "the Beacon scores only here")
    red.press("c")
    red.reads("#zone", "Your Beacon ★ scores nothing here")
    red.reads("#score", "breaks ties")
    red.click([edge + 1, 0])
    red_in_ground = """cell => document.querySelector(".board canvas").getContext("2d")
        .getImageData(...board.pixelOf(cell), 1, 1).data[0]"""
    inside, outside = (page.evaluate(red_in_ground, [x, 0]) for x in (edge, edge + 1))
    assert inside > outside + 15
    red.click([edge, 0], times=2)
    red.end_turns()
    red.reads("#score", "Ticks with the Beacon1")
    expect(page.locator("body")).not_to_contain_text("scores nothing")


def test_a_build_under_a_unit_is_explained_before_and_after_it_fails(play):
    red = play(red=[CORE, piece(2, "WORKER", (0, 2))])
    red.press("1")
    red.reads("#prompt", "The Core cannot build: Worker 1 is in the way")
    red.end_turns()
    red.reads("#log", "a Unit stands on its cell. Move that Unit off, and build again.")
    red.press("1")
    button(red, "Move Worker 1 aside").click()
    red.end_turns()
    red.reads("#log", "Core built a Worker")


def test_a_self_destruct_takes_a_separate_answer_and_the_question_expires(play, page):
    page.clock.install()
    red = play("modern")
    red.press("c")
    button(red, "Self-destruct").dblclick()
    red.press("Delete", "Delete")
    red.reads("#prompt", "Destroy your Core")
    expect(page.locator("#roster")).not_to_contain_text("Self-destruct")
    button(red, "Cancel").click()
    expect(page.locator("#prompt")).to_be_hidden()
    red.press("n", "Delete")
    red.reads("#prompt", "Destroy Worker 1?")
    page.clock.fast_forward(10_000)
    expect(page.locator("#prompt")).to_be_hidden()
    red.press("Delete")
    button(red, "Destroy Worker 1").click()
    red.end_turns()
    red.reads("#log", "Worker 1 self-destructed.")


@pytest.mark.parametrize("rules", ["classic", "modern"])
def test_a_shot_aims_in_line_first_and_tells_apart_two_enemies_in_a_cell(play, rules):
    blue = piece(7, "WORKER", (6, 4)), piece(8, "WORKER", (4, 6)), piece(9, "VANGUARD", (4, 6))
    red = play(rules, [CORE, piece(2, "RANGER", (4, 3))], blue=blue)
    red.press("c", "n")
    for enemy in "Worker of an enemy: 2/2 HP.", "Vanguard", "out of the line of fire":
        red.press("f")
        red.reads("#hint", enemy)
    red.click([4, 6])
    button(red, "Shoot Vanguard").click()
    red.end_turns()
    assert (red.piece(8)["hp"], red.piece(9)["hp"]) == (2, 3)


def test_a_route_to_a_walled_in_cell_is_refused_with_the_reason(play):
    walls = [[3, 1], [3, 3], [2, 2], [4, 2]]
    scouts = piece(3, "RANGER", (3, 0)), piece(4, "RANGER", (3, 4)), piece(5, "RANGER", (5, 2))
    red = play(red=[CORE, WORKER, *scouts], map={"obstacles": walls})
    red.click([1, 2])
    red.click([3, 2])
    red.reads("#hint", "No route to [3, 2]: impassable ground shuts it off.")
    red.press("Enter")
    red.reads("#log", "impassable ground shuts it off")


def test_a_migrating_core_is_not_labelled_as_waiting(play, page):
    red = play()
    red.press("c", "ArrowDown", "ArrowDown", "Enter")
    red.end_turns()
    page.evaluate("""() => {
      window.labels = [];
      CanvasRenderingContext2D.prototype.fillText = (words) => labels.push(words);
    }""")
    red.press("n", "h")
    page.wait_for_function("() => labels.some((words) => words.includes('Harvest'))")
    assert not any("Wait" in words for words in page.evaluate("labels"))


def test_a_click_on_the_arrow_to_the_beacon_means_the_beacon(play, page):
    red = play(red=[piece(1, "CORE", (40, 30)), piece(2, "WORKER", (41, 30))])
    red.click([41, 30])
    box, (x, y) = page.locator(".board").bounding_box(), page.evaluate("board.beaconArrow")
    page.mouse.click(box["x"] + x, box["y"] + y)
    red.reads("#hint", "To [0, 0]")
    page.mouse.click(box["x"] + x, box["y"] + y)
    red.reads("#roster", "Go to [0, 0]")


def test_a_player_who_waits_for_the_start_is_told_that_it_is_connected(site, page):
    path = "/matches/" + site.match(min_players=2)["id"]
    page.goto(f"{path}/play#token={site.post(f'/api{path}/players', name='red')['token']}")
    expect(page.locator("#saved")).to_contain_text("Connected.")


def test_prompts_warnings_and_end_turn_stay_in_view_on_a_phone(play, page):
    page.set_viewport_size({"width": 390, "height": 700})
    red = play(red=[CORE, piece(2, "WORKER", (0, 2))])
    page.locator(".builds").evaluate("builds => builds.scrollIntoView({block: 'center'})")
    page.get_by_title("Build a Worker").click()
    expect(page.locator("#prompt")).to_be_in_viewport(ratio=1)
    page.get_by_role("heading", name="Legend").scroll_into_view_if_needed()
    for selector in "#prompt", "#end-turn":
        expect(page.locator(selector)).to_be_in_viewport(ratio=1)
    page.locator("#end-turn").click()
    red.await_tick(2)
    expect(page.locator(".alert")).to_be_in_viewport(ratio=1)


def test_the_last_of_thirteen_sees_the_last_ticks_outcome_and_its_own_row(site, page):
    players = {f"rival{n}": [piece(n + 10, "CORE", (20 * n + 1, 41))] for n in range(12)}
    start = scenario(players | {"red": [CORE, WORKER]}, tick=15)
    match = site.match(
        scenario=start,
        max_players=13,
        ticks=2,
        pacing="lockstep",
        tick_seconds=600,
        absent_seconds=0,
    )
    seat = site.post(f"/api/matches/{match['id']}/players", name="red")
    page.goto(f"/matches/{match['id']}/play#token={seat['token']}")
    expect(page.locator("#score")).to_contain_text("2 ticks left: the last is tick 16.")
    page.keyboard.press("Space")
    expect(page.locator("#score")).to_contain_text("1 tick left")
    for key in "1", "Space":
        page.keyboard.press(key)
    expect(page.locator(".standings .own")).to_contain_text("red")
    expect(page.locator("#log")).to_contain_text("Core built a Worker")
    assert page.evaluate("[board.scene.tick, board.scene.pieces.length]") == [17, 3]
