"""A ladder's pages, from signing up to the final ranking."""

import csv
import re
import shlex
import subprocess
from contextlib import contextmanager

from playwright.sync_api import expect

from fogline.scripts.ladder.ranking import ranking_as_csv
from tests.commands import FOGLINE, environment

SHORT = {"ticks": 8, "spectator_delay": 2, "tick_seconds": 600, "time_bank_seconds": 600}
# The wall looks for a match only now and then, so each match waits until the test lets it end.
BOT = """import time
from pathlib import Path

def act(view):
    if view.tick == 7:
        while not Path(__file__).with_name("go on").exists():
            time.sleep(0.02)
        Path(__file__).with_name("go on").unlink()
    return {}
"""


@contextmanager
def running(command, folder):
    """Run a command that the page gave."""
    (folder / "bot.py").write_text(BOT)
    variable, _, *arguments = shlex.split(command)
    env = environment(FOGLINE_TOKEN=variable.removeprefix("FOGLINE_TOKEN="))
    with subprocess.Popen([*FOGLINE, *arguments], cwd=folder, env=env) as bot:
        try:
            yield bot
        finally:
            bot.terminate()


def sign_up(page, name):
    page.get_by_label("Your bot's name").fill(name)
    page.get_by_role("button", name="Sign up").dblclick()


def test_an_author_signs_up_and_follows_its_bot_to_the_final_ranking(site, new_page, tmp_path):
    site.post("/api/ladders", name="spring", open=True, house_bots=["farmer"], settings=SHORT)
    page = new_page()
    page.goto("/")
    page.get_by_role("link", name=re.compile("^spring")).click()
    page.get_by_role("link", name="Enter your bot").click()
    sign_up(page, "ada")
    command = page.locator(".command").inner_text()
    page.reload()
    expect(page.locator(".command")).to_have_text(command)

    wall = new_page()
    wall.goto("/ladders/spring/wall")
    expect(wall.locator(".notice")).to_have_text("Waiting for a match to show…")
    with running(command, tmp_path):
        expect(wall.locator(".stage .badge")).to_have_text("Live, delayed")
        expect(wall.locator(".stage h1")).to_have_text(re.compile("ada v farmer|farmer v ada"))
        wall.wait_for_function("() => board.scene?.tick > 2")
        [first] = site.admin.get("/api/matches?ladder=spring").json()["matches"]
        with wall.expect_websocket(lambda new: "/watch" in new.url and first["id"] not in new.url):
            (tmp_path / "go on").touch()
            ended = re.compile("Final position.*The match is over")
            expect(wall.locator(".stage")).to_contain_text(ended)
            page.get_by_role("link", name="ada").click()
        (tmp_path / "go on").touch()  # The chart needs a second result.
        expect(page.get_by_text("Online", exact=True)).to_be_visible()
        expect(page.get_by_role("img", name="Rating over time")).to_be_visible()
        page.once("dialog", lambda question: question.accept())
        page.get_by_role("button", name="Mark a new version").click()
        expect(page.get_by_text("Version 2")).to_be_visible()
        final = site.post("/api/ladders/spring/close")["ranking"]

    expect(wall.get_by_role("heading", name="Final ranking")).to_be_visible()
    expect(wall.locator(".stage .badge")).to_have_text("Replay")
    wall.wait_for_function("() => board.scene?.tick > 2")
    wall.close()
    [ada] = [row for row in final if row["name"] == "ada"]
    record = page.locator("section", has_text="Head-to-head").locator("td")
    expect(record).to_have_text(["farmer", *(str(ada[n]) for n in ("wins", "draws", "losses"))])
    page.get_by_role("link", name="Replay").last.click()
    page.wait_for_function("() => window.board?.scene")
    page.goto(page.url.partition("/replay")[0])
    page.get_by_role("link", name="Ladder spring").click()
    expect(page.locator("#ranking a")).to_have_text([row["name"] for row in final])
    expect(page.locator("#ranking td b")).to_have_text(
        [f"{row['ranked_as']:.1f}".replace("-", "\N{MINUS SIGN}") for row in final]
    )
    expect(page.get_by_text("Ranked by the rating less three uncertainties.")).to_be_visible()
    expect(page.get_by_role("link", name="Enter your bot")).to_be_hidden()


def test_by_default_the_wall_plays_a_match_once_it_has_finished(site, page):
    site.post("/api/ladders", name="hidden", house_bots=["idle"], settings={"ticks": 8})
    ada = site.post("/api/ladders/hidden/entrants", name="ada")
    for path in ("hidden", "hidden/entrants/ada", "hidden/wall"):
        page.goto(f"/ladders/{path}")
        expect(page.locator("main")).to_contain_text("\N{EN DASH}")
        expect(page.locator("main")).not_to_contain_text("25.0")
    command = *FOGLINE, "bot", "farmer", "--url", ada["url"], "--matches", "1"
    subprocess.run(command, env=environment(FOGLINE_TOKEN=ada["token"]), check=True)
    expect(page.locator(".stage .badge")).to_have_text("Replay")
    expect(page.locator(".stage h1")).to_contain_text("ada")
    page.wait_for_function("() => board.scene?.tick > 2")


def test_refusals_name_their_cause_and_what_was_typed_stays_text(site, page, allowed_errors):
    allowed_errors.append("status of 4")
    code, markup = "<i>été</i>", "<b>Ада</b>"
    site.post("/api/ladders", name="invited", open=True, invitation=code)
    site.post("/api/ladders", name="private")
    page.goto("/ladders/invited/join#code=wrong")
    sign_up(page, "ada")
    expect(page.get_by_role("alert")).to_have_text("That is not the invitation code.")
    page.goto(f"/ladders/invited/join#code={code}")
    expect(page.get_by_label("Invitation code")).to_have_value(code)
    sign_up(page, markup)
    expect(page.get_by_role("alert")).to_contain_text("3 to 24")
    sign_up(page, "ada")
    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Forget the token").click()
    page.reload()
    sign_up(page, "ada")
    expect(page.get_by_role("alert")).to_contain_text(re.compile("ada is taken.*for a new link"))
    expect(page.locator(".command")).to_have_count(0)
    for path, text in {
        f"invited/wall#code={code}": f"with the code {code}",
        "invited/wall": "with the organiser's code",
        "private/join": "Only the organiser can sign entrants up",
        "nowhere": "This server has no such ladder.",
        "invited/entrants/<img src=x>": "This ladder has no such entrant.",
    }.items():
        page.goto(f"/ladders/{path}")
        expect(page.get_by_text(text)).to_be_visible()


def test_a_shell_reads_the_command_as_its_words(page):
    bot, url, token = "my bot.py", "ws://[::1]/a&b/$(exit)/it's/`x`", "~;*"
    page.goto("/")
    script = "async (words) => (await import('/static/text/commands.js')).botCommand(...words)"
    command = page.evaluate(script, [bot, url, token])
    fogline = """fogline() { printf '%s\\n' "$@" "$FOGLINE_TOKEN"; }"""
    printed = subprocess.check_output(["sh", "-c", f"{fogline}; {command}"], text=True)
    assert printed.splitlines() == ["bot", bot, "--url", url, token]


def test_a_page_names_the_winner_that_the_result_does(page):
    page.goto("/")
    standings = [{"rank": 1, "name": "constructor"}, {"rank": 2, "name": "ada"}]
    ends = [
        {"reason": "FORFEIT", "standings": standings, "forfeits": {"ada": "HUNG"}},
        {"reason": "STOPPED", "standings": standings, "void": True},
        {"reason": "INTERRUPTED", "standings": standings, "void": True},
    ]
    script = "async (ends) => ends.map((await import('/static/text/status.js')).ending)"
    assert page.evaluate(script, ends) == [
        "Forfeit: ada hung. constructor wins.",
        "The match was stopped. It is void, so nobody wins.",
        "The server interrupted the match, so nobody wins.",
    ]


def test_what_the_organiser_does_to_a_match_makes_it_void_and_every_page_says_why(
    site, page, tmp_path
):
    ladder = "/api/ladders/voids"
    site.post("/api/ladders", name="voids", house_bots=["idle"], settings=SHORT)
    ada = site.post(f"{ladder}/entrants", name="ada")
    page.goto(f"/#token={site.server.admin_token}")
    expect(page.get_by_text("New match")).to_be_visible()
    page.goto("/ladders/voids/entrants/ada")
    expect(page.locator(".notes")).to_contain_text("never connected. It plays only while its")
    with running(f"FOGLINE_TOKEN={ada['token']} fogline bot bot.py --url {ada['url']}", tmp_path):
        expect(page.locator("section", has_text="In play")).to_contain_text("Tick 7")
        match_id = site.admin.get("/api/matches?ladder=voids").json()["matches"][0]["id"]
        site.post(f"{ladder}/pause")
        page.goto(f"/matches/{match_id}")
        page.once("dialog", lambda question: question.accept())
        page.get_by_role("button", name="New links").click()
        why = "Void, because the organiser renewed a token."
        expect(page.get_by_text(why)).to_be_visible()
    page.goto(f"/matches/{match_id}/replay#tick=99")
    expect(page.get_by_text(why).first).to_be_visible()
    page.goto("/ladders?search=VOID")
    expect(page.locator(".matches li")).to_have_text(re.compile(f"{why}.*Ladder voids"))
    for path in ("", "/wall", "/entrants/ada"):
        page.goto(f"/ladders/voids{path}")
        expect(page.get_by_text("(the organiser renewed a token)")).to_be_visible()
    expect(page.locator(".notes")).to_contain_text(re.compile(r"paused this ladder.*Last seen: \d"))
    assert site.admin.get(ladder).json()["matches"] == 0


def test_the_sign_up_page_drops_the_command_of_a_dead_token(site, page, allowed_errors):
    allowed_errors.append("status of 401")
    site.post("/api/ladders", name="dead", open=True)
    page.goto("/ladders/dead/join")
    for name in ("ada", "bob"):
        sign_up(page, name)
        expect(page.get_by_text(f"{name} is signed up")).to_be_visible()
    renewed = site.post("/api/ladders/dead/entrants/ada/token")
    site.admin.delete("/api/ladders/dead/entrants/bob")
    page.reload()
    expect(page.locator("section", has_text="ada")).to_contain_text("was replaced")
    expect(page.locator("section", has_text="bob")).to_contain_text("removed this entrant")
    expect(page.locator(".command")).to_have_count(0)
    page.goto(renewed["link"])
    page.get_by_role("link", name="The command to connect it").click()
    expect(page.locator(".command")).to_contain_text(renewed["token"])
    page.goto("/ladders/dead/entrants/bob")
    expect(page.locator(".notes")).to_contain_text("removed this entrant")


def test_back_keeps_the_page_of_results_and_a_disqualification_is_shown(site, page):
    ladder = "/api/ladders/final"
    site.post("/api/ladders", name="final", house_bots=["idle"], settings={"ticks": 1})
    ada, _ = (site.post(f"{ladder}/entrants", name=name) for name in ("ada", "bob"))
    command = *FOGLINE, "bot", "idle", "--url", ada["url"], "--matches", "21"
    subprocess.run(command, env=environment(FOGLINE_TOKEN=ada["token"]), check=True)
    winner, second, _ = (row["name"] for row in site.post(f"{ladder}/close")["ranking"])
    page.goto(ada["link"])
    page.get_by_role("button", name="Older").click()
    expect(page.get_by_role("link", name="Replay")).to_have_count(1)
    expect(page.get_by_role("button", name="Mark a new version")).to_be_hidden()
    page.get_by_role("link", name="Replay").click()
    page.wait_for_url("**/replay*")
    page.go_back()
    expect(page.get_by_role("link", name="Replay")).to_have_count(1)

    site.admin.delete(f"{ladder}/entrants/{winner}")
    for path in ("/wall", ""):
        page.goto(f"/ladders/final{path}")
        expect(page.get_by_text(f"Disqualified after the close: {winner}.")).to_be_visible()
    expect(page.locator("#ranking td:first-child")).to_have_text(["1", *"\N{EN DASH}" * 2])
    page.locator("#ranking").get_by_role("link", name=winner).click()
    expect(page.locator(".notes")).to_contain_text("disqualified this entrant")
    rows = csv.DictReader(
        ranking_as_csv(site.admin.get(ladder).json(), {}).decode("utf-8-sig").splitlines()
    )
    ranks = {row["name"]: row["rank"] for row in rows}
    assert ranks == {second: "1", "bob": "", winner: "disqualified"}
