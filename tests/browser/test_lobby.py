import re

import pytest
from playwright.sync_api import expect

MARKUP = "<img src=x>"


@pytest.fixture(autouse=True)
def _delete_the_matches(site):
    for match in site.admin.get("/api/matches").json()["matches"]:
        site.admin.delete(f"/api/matches/{match['id']}").raise_for_status()


@pytest.fixture
def as_admin(site, page):
    page.goto(f"/#token={site.server.admin_token}")
    return page


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def card_of(page, match):
    return page.locator(f"#match-{match['id']}")


def forgive(console_errors, status):
    """Chromium logs each refused request as an error."""
    console_errors[:] = [line for line in console_errors if f"status of {status}" not in line]


def test_an_empty_lobby_says_what_to_do_until_a_match_appears(site, page):
    page.goto("/")
    expect(page.get_by_text(f"fogline new --server {site.server.url}")).to_be_visible()
    expect(card_of(page, site.match())).to_contain_text("0 seated, 1 to start")
    expect(page.get_by_text("No matches yet")).to_be_hidden()


def test_a_full_lobby_says_that_it_waits_for_connections(site, page):
    match = site.match()
    site.post(f"/api/matches/{match['id']}/players", name="absent")
    page.goto("/")
    expect(card_of(page, match)).to_contain_text("1 seated, not all connected")


def test_a_visitor_is_offered_only_what_will_work(site, page):
    private, late = site.match(), site.match(spectator_delay=9)
    unplayed, played = site.match(), site.match("idle", ticks=2, pacing="lockstep")
    site.post(f"/api/matches/{unplayed['id']}/stop")
    page.goto("/")
    expect(card_of(page, played).get_by_role("link")).to_have_text(["Replay"])
    expect(card_of(page, played)).to_contain_text("idle wins")
    expect(card_of(page, late).get_by_role("link")).to_have_text(["Watch 9 ticks behind"])
    for match in (private, unplayed):
        expect(card_of(page, match).locator("a, button")).to_have_count(0)


def test_matches_come_in_pages(site, page):
    for _ in range(23):
        site.match()
    page.goto("/")
    cards = page.locator("article[id]")
    expect(cards).to_have_count(20)
    press(page, "Older")
    expect(cards).to_have_count(3)
    expect(page.get_by_role("button", name="Older")).to_be_hidden()
    press(page, "Newer")
    expect(cards).to_have_count(20)


def test_a_live_match_stays_on_the_first_page(site, page):
    live = site.match()
    for _ in range(21):
        site.post(f"/api/matches/{site.match()['id']}/stop")
    page.goto("/")
    expect(page.locator("article[id]")).to_have_count(21)
    expect(card_of(page, live)).to_contain_text("Waiting")


def test_a_visitor_joins_an_open_match_and_can_resume(site, page):
    match = site.match(open=True, tick_seconds=600)
    page.goto("/")
    page.get_by_label("Player name").fill("visitor")
    press(page, "Join and play")
    expect(page.locator("#tick")).to_contain_text("Tick 1")
    link = page.url
    assert link.startswith(f"{site.server.url}/matches/{match['id']}/play#token=")
    page.goto("/")
    expect(page.get_by_role("link", name="Resume as visitor")).to_have_attribute("href", link)


def test_a_refresh_keeps_what_is_being_typed(site, page):
    site.match(open=True)
    page.goto("/")
    page.get_by_label("Player name").fill("half")
    expect(card_of(page, site.match())).to_be_visible()
    page.keyboard.type("way")
    expect(page.get_by_label("Player name")).to_have_value("halfway")


def test_a_refused_name_is_explained_beside_its_form_as_text(site, page, console_errors):
    card = card_of(page, site.match(open=True))
    page.goto("/")
    card.get_by_label("Player name").fill(MARKUP)
    press(card, "Join and play")
    expect(card.get_by_role("alert")).to_contain_text(MARKUP)
    expect(card.locator("img")).to_have_count(0)
    forgive(console_errors, 400)


def test_only_the_admin_token_signs_in(site, page):
    page.goto("/")
    page.get_by_label("Admin token").fill("wrong ✓")
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_have_text("That is not this server's admin token.")
    page.get_by_label("Admin token").fill(site.server.admin_token)
    press(page, "Sign in")
    press(page, "Sign out")
    page.reload()
    expect(page.get_by_label("Admin token")).to_be_visible()


def test_an_admin_creates_and_runs_a_match(site, as_admin):
    page = as_admin
    page.get_by_label("Rules").select_option("frontier")
    page.get_by_label("Players to start").fill("3")
    page.get_by_label("Public standings").uncheck()
    press(page, "Create match")
    page.get_by_label("Bot", exact=True).select_option("farmer")
    press(page, "Seat bot")
    expect(page.locator("article[id]")).to_contain_text("1 seated, 3 to start")
    page.on("dialog", lambda question: question.accept())
    steps = {"Start": "Running", "Pause": "Paused", "Resume": "Running", "Stop": "Finished"}
    for button, status in steps.items():
        press(page, button)
        expect(page.locator(".badge")).to_have_text(status)
    [match] = site.admin.get("/api/matches").json()["matches"]
    assert (match["settings"]["rules"], match["players"]) == ("frontier", ["farmer"])
    assert match["settings"]["public_standings"] is False


def test_bad_settings_are_explained_beside_their_form(as_admin, console_errors):
    as_admin.get_by_label("Seconds per tick").fill("0")
    press(as_admin, "Create match")
    expect(as_admin.locator("aside").get_by_role("alert")).to_contain_text("tick_seconds")
    forgive(console_errors, 400)


def test_an_admin_gets_working_links_for_others(as_admin, new_page):
    as_admin.get_by_label("Players to start").fill("1")
    press(as_admin, "Create match")
    as_admin.get_by_label("Player name").fill("friend")
    press(as_admin, "Get their links")
    for label in ("To play in a browser", "To watch live"):
        other = new_page()
        other.goto(as_admin.get_by_label(label).input_value())
        expect(other.locator("#tick")).to_have_text(re.compile(r"Tick \d+ of 300"))


def test_an_admin_watches_a_private_match_with_no_token_in_any_address(site, page):
    site.match("idle", tick_seconds=600)
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(f"/#token={site.server.admin_token}")
    expect(page).to_have_url(f"{site.server.url}/")
    page.get_by_role("link", name="Watch live").click()
    expect(page.locator("#tick")).to_have_text("Tick 1 of 1000")
    assert not any(site.server.admin_token in address for address in [*addresses, page.url])
