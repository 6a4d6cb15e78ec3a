import pytest
from playwright.sync_api import expect

SLOW = {"tick_seconds": 600}


@pytest.fixture
def as_admin(site, page):
    """Opens a match's page, signed in. Every question is answered with yes."""

    def visit(match):
        page.goto(f"/#token={site.server.admin_token}")
        page.get_by_role("button", name="Sign out").wait_for(state="attached")
        page.goto(f"/matches/{match['id']}")
        return page

    page.on("dialog", lambda question: question.accept() if visit.agrees else question.dismiss())
    visit.agrees = True
    return visit


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def seat(page, name):
    return page.locator(".seats li").filter(has=page.get_by_text(name, exact=True))


def await_forms(page):
    """A form ignores clicks until it has its answer, and a poll may show the outcome sooner."""
    expect(page.locator("form[aria-busy]")).to_have_count(0)


def summary(site, match):
    return site.admin.get(f"/api/matches/{match['id']}").json()


def test_a_double_click_acts_once_and_the_focus_stays(site, as_admin):
    match = site.match(min_players=3, **SLOW)
    page = as_admin(match)
    button(page, "Seat bot").dblclick(delay=60)
    expect(page.locator(".seats")).to_contain_text("connected, built-in bot")
    for text, following in ("Start", "Pause"), ("Pause", "Resume"), ("Resume", "Pause"):
        await_forms(page)
        button(page, text).dblclick(delay=60)
        expect(button(page, following)).to_be_focused()
    shown = summary(site, match)
    assert (shown["status"], len(shown["players"])) == ("running", 1)


def test_stop_and_delete_ask_first(site, as_admin, allowed_errors):
    allowed_errors.append("status of 404")
    match = site.match("idle", **SLOW)
    page = as_admin(match)
    expect(page.locator(".badge")).to_have_text("Running")
    as_admin.agrees = False
    button(page, "Stop").click()
    button(page, "Delete").click()
    assert summary(site, match)["status"] == "running"
    as_admin.agrees = True
    button(page, "Stop").click()
    expect(page.locator(".badge")).to_have_text("Finished")
    expect(page.locator("tbody td")).to_have_text(["1", "idle", "0", "0", "0", "0"])
    await_forms(page)
    button(page, "Delete").click()
    expect(page).to_have_url(f"{site.server.url}/")
    page.goto(f"/matches/{match['id']}")
    expect(page.get_by_text("no such match")).to_be_visible()


def test_lost_links_are_issued_again_and_an_absent_seat_is_removed(site, as_admin, new_page):
    match = site.match(min_players=1, **SLOW)
    site.post(f"/api/matches/{match['id']}/players", name="absent")
    page, friend = as_admin(match), new_page()
    page.get_by_label("A friend's name").fill("friend")
    page.keyboard.press("Enter")
    friend.goto(page.get_by_label("To play in a browser").input_value())
    page.reload()
    expect(seat(page, "friend").locator("span")).to_have_text("connected")
    expect(seat(page, "absent").locator("span")).to_have_text("not connected")
    button(seat(page, "friend"), "New links").click()
    expect(friend.get_by_role("link", name="lobby")).to_be_visible()
    friend = new_page()
    friend.goto(page.get_by_label("To play in a browser").input_value())
    button(seat(page, "absent"), "Remove").click()
    expect(friend.locator("#tick")).to_contain_text("Tick 1")


def test_both_ways_to_watch_live_work_in_a_new_tab(site, as_admin, new_page):
    page = as_admin(site.match("idle", **SLOW))
    button(page, "New watch link").click()
    own = page.get_by_role("link", name="Watch live").get_attribute("href")
    for link in (own, page.get_by_label("To watch live").input_value()):
        assert site.server.admin_token not in link
        tab = new_page()
        tab.goto(link)
        expect(tab.locator("#tick")).to_contain_text("Tick 1")


def test_a_seat_outlives_its_tab_but_not_its_removal(site, page, new_page, allowed_errors):
    allowed_errors.append("status of 400")
    match = site.match(open=True, min_players=2)
    page.goto(f"/matches/{match['id']}")
    page.get_by_label("Your name").fill("<img src=x>")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("<img src=x>")
    page.get_by_label("Your name").fill("visitor")
    page.keyboard.press("Enter")
    page.wait_for_url("**/play#token=*")
    link, tab = page.url, new_page()
    page.close()
    tab.goto(f"/matches/{match['id']}")
    expect(tab.get_by_role("link", name="Resume as visitor")).to_have_attribute("href", link)
    site.post(f"/api/matches/{match['id']}/players/visitor/token")
    expect(tab.get_by_role("link", name="Resume as visitor")).to_be_hidden()


@pytest.mark.parametrize(
    ("settings", "reasons"),
    [
        ({"public_standings": False}, ["This match is private", "hidden until the match ends"]),
        ({"open": True, "max_players": 1, "spectator_delay": 9}, ["full", "are 9 ticks behind"]),
    ],
)
def test_a_visitor_is_told_why_and_offered_nothing_that_fails(site, page, settings, reasons):
    page.goto(f"/matches/{site.match('idle', **SLOW | settings)['id']}")
    for reason in reasons:
        expect(page.locator("main")).to_contain_text(reason, use_inner_text=True)
    expect(page.get_by_role("button")).to_have_count(0)


def test_a_large_match_is_cut_searched_and_fits_a_phone(site, as_admin):
    match = site.match(**SLOW)
    for number in range(15):
        site.post(f"/api/matches/{match['id']}/players", name=f"{'w' * 21}_{number}")
    site.post(f"/api/matches/{match['id']}/start")
    page = as_admin(match)
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.locator("tbody tr, .seats li")).to_have_count(20)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert min(each.bounding_box()["height"] for each in page.get_by_role("button").all()) >= 44
    button(page, "Show more").click()
    expect(page.locator("tbody tr, .seats li")).to_have_count(30)
    page.get_by_label("Find a player").fill("_14")
    expect(page.locator("tbody tr, .seats li")).to_have_count(2)


def test_silence_is_shown_and_an_unrecovered_match_offers_only_delete(
    site, as_admin, allowed_errors
):
    allowed_errors.append("ERR_FAILED")
    match = site.match(open=True)
    lost = site.admin.get(f"/api/matches/{match['id']}/overview").json()
    lost |= {"status": "paused", "reason": "UNAVAILABLE"}
    page = as_admin(match)
    expect(page.locator(".badge")).to_have_text("Waiting")
    page.route("**/overview?*", lambda route: route.abort())
    expect(page.get_by_role("status")).to_contain_text("The server does not answer")
    page.route("**/overview?*", lambda route: route.fulfill(json=lost))
    expect(page.get_by_role("button")).to_have_text(["Delete"])
    expect(page.get_by_role("status")).to_be_hidden()
