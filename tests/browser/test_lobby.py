import signal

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
    expect(page.get_by_text("New match")).to_be_visible()
    return page


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def row_of(page, match):
    return page.locator(f"#match-{match['id']}")


def ids_in(page):
    return page.eval_on_selector_all(".matches li", "all => all.map(row => row.id.slice(6))")


def test_an_empty_lobby_says_what_to_do_until_a_match_appears(site, page):
    page.goto("/")
    expect(page.get_by_text(f"fogline new --server {site.server.url}")).to_be_visible()
    expect(row_of(page, site.match())).to_contain_text("0 seated, 1 to start")
    expect(page.get_by_text("No matches yet")).to_be_hidden()


def test_search_and_state_narrow_the_list_and_stay_in_the_address(site, page):
    waiting, playing = site.match(), site.match("idle", tick_seconds=600)
    played = site.match("idle", ticks=2, pacing="lockstep")
    site.post(f"/api/matches/{waiting['id']}/players", name="absent")
    page.goto("/")
    expect(row_of(page, waiting)).to_contain_text("1 seated, not all connected")
    expect(row_of(page, played)).to_contain_text("idle wins")
    page.get_by_label("Player, ladder or match id").fill("IDL")
    expect(page.locator(".count")).to_have_text("2 matches found")
    page.get_by_label("State").select_option("In play")
    expect(page.locator(".count")).to_have_text("1 match found")
    page.reload()
    expect(page.locator(".matches code")).to_have_text([playing["id"]])
    page.go_back()
    expect(page.locator(".matches code")).to_have_text([playing["id"], played["id"]])
    page.get_by_label("Player, ladder or match id").fill(MARKUP)
    expect(page.locator(".count")).to_have_text("0 matches found")


@pytest.mark.parametrize("live", [1, 20, 21])
def test_pages_begin_with_live_matches_and_do_not_repeat(site, page, live):
    ids = [site.match()["id"] for _ in range(23)]
    for match_id in ids[live:]:
        site.post(f"/api/matches/{match_id}/stop")
    page.goto("/")
    expect(page.locator(".count")).to_have_text("23 matches")
    first = ids_in(page)
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".matches li")).to_have_count(3)
    page.reload()
    expect(page.locator(".matches li")).to_have_count(3)
    listed = first + ids_in(page)
    assert (set(listed[:live]), set(listed[live:])) == (set(ids[:live]), set(ids[live:]))
    expect(page.get_by_role("button", name="Next")).to_be_hidden()
    press(page, "Previous")
    expect(page.locator(".matches code")).to_have_text(first)


def test_rows_hold_still_under_the_pointer(site, page):
    kept, deleted = site.match(), site.match()
    page.goto("/")
    row_of(page, kept).hover()
    before = row_of(page, kept).bounding_box()
    added = site.match()
    site.post(f"/api/matches/{kept['id']}/stop")
    site.admin.delete(f"/api/matches/{deleted['id']}")
    expect(row_of(page, deleted)).to_contain_text("Gone")
    expect(row_of(page, kept)).to_contain_text("Finished")
    assert row_of(page, kept).bounding_box() == before
    page.get_by_role("button", name="Update the list").press("Enter")
    expect(page.locator(".matches code")).to_have_text([added["id"], kept["id"]])


def test_the_list_says_when_a_frozen_server_has_left_it_stale(site, page):
    match = site.match()
    page.clock.install()
    page.goto("/")
    expect(row_of(page, match)).to_be_visible()
    site.server.process.send_signal(signal.SIGSTOP)
    try:
        page.clock.run_for(7000)  # The pause between polls, and the wait for an answer.
        expect(page.get_by_text("does not answer. This list is from")).to_be_in_viewport()
    finally:
        site.server.process.send_signal(signal.SIGCONT)
    expect(page.locator(".stale-notice")).to_be_hidden()


def test_a_row_says_why_its_match_is_paused(site, page):
    match = site.match()
    page.goto("/")
    expect(row_of(page, match)).to_be_visible()
    texts = page.evaluate(
        """async match => {
            const row = new (await import("/static/lobby/row.js")).Row(match);
            return ["STORAGE", "ADMIN", "UNAVAILABLE"].map(reason => {
                row.show({...match, status: "paused", reason}, "");
                return row.element.textContent;
            });
        }""",
        match,
    )
    for text, why in zip(texts, ["cannot save", "organiser", "not recover"], strict=True):
        assert why in text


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


def test_a_wrong_link_keeps_the_admin_signed_in_and_a_stale_token_does_not(site, as_admin):
    page = as_admin
    expect(page).to_have_url(f"{site.server.url}/")
    page.goto("/#token=wrong")
    expect(page.get_by_text("The token in that link is not")).to_be_visible()
    expect(page.get_by_role("button", name="Create match")).to_be_visible()
    page.evaluate("import('/static/lobby/tokens.js').then(m => m.saveAdminToken('outdated'))")
    expect(page.get_by_text("Sign in again")).to_be_visible()
    expect(page.get_by_label("Admin token")).to_be_visible()


def test_a_double_click_creates_one_match_and_opens_its_page(site, as_admin):
    page = as_admin
    page.get_by_label("Rules").select_option("frontier")
    page.get_by_label("Public standings").uncheck()
    page.get_by_role("button", name="Create match").dblclick(delay=60)
    page.wait_for_url("**/matches/*")
    [match] = site.admin.get("/api/matches").json()["matches"]
    assert page.url.endswith(match["id"])
    assert (match["settings"]["rules"], match["settings"]["public_standings"]) == (
        "frontier",
        False,
    )


def test_a_rules_file_gives_a_new_match_its_rules_and_clock(site, as_admin, allowed_errors):
    allowed_errors.append("status of 400")
    page, good = as_admin, 'name = "été"\r\n[match]\r\nticks = 77\r\ntime_bank_seconds = 5\r\n'

    def choose(content):
        file = {"name": "mine.toml", "mimeType": "text/plain", "buffer": content}
        page.locator("[type=file]").set_input_files(file)

    for content, cause in {b"name = ": "Not valid TOML", b"a = '\xff'": "as UTF-8"}.items():
        choose(content)
        expect(page.get_by_text(cause)).to_be_visible()
    choose(good.encode("utf-16"))
    expect(page.get_by_label("Rules")).to_have_value("File mine.toml")
    page.get_by_label("Pacing").select_option("lockstep")
    press(page, "Create match")
    page.wait_for_url("**/matches/*")
    settings = site.admin.get("/api/matches").json()["matches"][0]["settings"]
    assert (settings["rules"], settings["ticks"], settings["time_bank_seconds"]) == ("été", 77, 5)


def test_a_bad_setting_is_explained_in_the_forms_words_until_it_is_changed(
    as_admin, allowed_errors
):
    allowed_errors.append("status of 400")
    as_admin.get_by_label("Players to start").fill("0")
    press(as_admin, "Create match")
    expect(as_admin.get_by_role("alert")).to_have_text(
        "“Players to start” must be a whole number from 1 to 1,000,000, not 0."
    )
    as_admin.get_by_label("Players to start").fill("1")
    expect(as_admin.get_by_role("alert")).to_be_hidden()


def test_on_a_phone_a_new_match_is_in_view_and_controls_fit_a_finger(site, page):
    row = row_of(page, site.match())
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"/#token={site.server.admin_token}")
    expect(page.get_by_text("New match")).to_be_in_viewport()
    expect(row).to_be_in_viewport()
    page.get_by_text("New match").click()
    targets = page.locator("a, button, summary, select, .check, input:not(.check *)")
    assert min(t.bounding_box()["height"] for t in targets.filter(visible=True).all()) >= 44
    assert page.evaluate("document.documentElement.scrollWidth") == 390
