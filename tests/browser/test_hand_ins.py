"""An author's own page, on a ladder that takes hand-ins."""

import shlex
import subprocess
import zipfile
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.commands import FOGLINE, environment, needs

GOOD = "def act(view):\n    return {}\n"
MARKUP = "<img src=x>"
BROKEN = f"raise ValueError('{MARKUP}')\n"
CRASHES = "import os\n\ndef act(view):\n    os._exit(1)\n"
DROP = """([names, bytes]) => {
    const dataTransfer = new DataTransfer();
    for (const name of names) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


@pytest.fixture
def sandbox():
    needs("bwrap")


def choose(page, name, text):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a file").press("Enter")
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})


@pytest.mark.usefixtures("sandbox")
def test_an_author_hands_in_and_nobody_else_sees_it(site, page, allowed_errors, tmp_path):
    allowed_errors += ["status of 422", "status of 409"]
    ladder = site.post("/api/ladders", name="course", hosted=True, open=True, invitation="code")
    page.goto("/ladders/course/join#code=code")
    page.get_by_label("Your bot's name").fill("ada")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing is handed in yet.")).to_be_visible()
    expect(page.get_by_text("Version 1")).to_be_hidden()
    for names, size, refusal in [
        (["a.py", "b.py"], 1, "in one zip"),
        (["big.zip"], ladder["hand_in_bytes"] + 1, "big.zip is over the limit"),
        (["bad.zip"], 9, "bad.zip is "),
    ]:
        page.evaluate(DROP, [names, size])
        expect(page.get_by_role("alert")).to_contain_text(refusal)

    choose(page, "bot.py", GOOD)
    expect(page.get_by_text("bot.py passed its check.")).to_be_visible()
    expect(page.get_by_text("Hosted", exact=True)).to_be_visible()
    good = page.locator("details", has_text="Plays")
    good.locator("summary").click()
    choose(page, f"{MARKUP}.py", BROKEN)
    expect(page.get_by_text(f"{MARKUP}.py failed its check. Version 1 plays on.")).to_be_visible()
    expect(page.locator("details", has_text="Failed")).to_contain_text(f"ValueError: {MARKUP}")
    with page.expect_download() as download:  # It is still unfolded.
        good.get_by_role("button", name="Download the code").click()
    with zipfile.ZipFile(download.value.path()) as code:
        assert code.read("bot.py").decode() == GOOD

    page.get_by_text("Your token: show").click()
    (tmp_path / "bot.py").write_text(GOOD + "# Mended.\n")
    variable, _, *arguments = shlex.split(page.locator(".command").inner_text())
    env = environment(FOGLINE_TOKEN=variable.removeprefix("FOGLINE_TOKEN="))
    subprocess.run([*FOGLINE, *arguments], cwd=tmp_path, env=env, check=True)
    expect(page.locator("summary", has_text="Plays")).to_contain_text("Version 2")

    site.admin.patch("/api/ladders/course", json={"hand_in_until": "2020-02-01T18:00:00+05:30"})
    choose(page, "late.py", GOOD)
    expect(page.get_by_text("The deadline has passed, so nothing was handed in.")).to_be_visible()
    late = site.admin.post("/api/ladders/course/hand-ins?entrant=ada").json()
    assert late["message"] == "hand-ins closed on 2020-02-01 at 12:30 UTC"

    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Forget the token").click()
    expect(page.locator("details")).to_have_count(0)
    expect(page.get_by_role("button")).to_have_count(0)


def test_a_link_shows_a_connected_bots_forfeit_until_its_token_is_renewed(
    site, new_page, allowed_errors, tmp_path
):
    allowed_errors.append("status of 401")
    site.post("/api/ladders", name="plain", house_bots=["idle"], settings={"ticks": 12})
    ada, bob = (site.post("/api/ladders/plain/entrants", name=name) for name in ("ada", "bob"))
    (tmp_path / "bot.py").write_text(CRASHES)
    command = *FOGLINE, "bot", "bot.py", "--url", ada["url"], "--matches", "1"
    subprocess.run(command, cwd=tmp_path, env=environment(FOGLINE_TOKEN=ada["token"]), check=False)
    page, address = new_page(), ada["link"].partition("#")[0]
    page.goto(f"{address}#token={bob['token']}")
    expect(page.get_by_text("That link does not open this page")).to_be_visible()
    expect(page.locator(".notes")).to_contain_text("it crashed. The last lines of its log")
    expect(page.locator(".notes")).to_contain_text("Last seen")
    expect(page.get_by_text("(ada crashed)")).to_be_visible()
    page.goto(ada["link"])
    page.get_by_text("It crashed", exact=True).click()
    expect(page.get_by_role("link", name="Watch the replay")).to_be_visible()
    expect(page.get_by_text("in the terminal that ran it")).to_be_visible()
    assert page.url == address
    site.post("/api/ladders/plain/prune", keep=0)
    page.reload()
    page.get_by_text("It crashed", exact=True).click()
    expect(page.get_by_role("link", name="Watch the replay")).to_be_hidden()

    organiser = new_page()
    organiser.goto(f"/#token={site.server.admin_token}")
    expect(organiser.get_by_text("New match")).to_be_visible()
    organiser.goto(address)
    expect(organiser.get_by_text("It crashed", exact=True)).to_be_visible()
    renewed = site.post("/api/ladders/plain/entrants/ada/token")
    expect(page.get_by_text("The token that this browser keeps was replaced")).to_be_visible()
    expect(page.get_by_text("It crashed", exact=True)).to_be_hidden()
    organiser.once("dialog", lambda question: question.accept())
    organiser.get_by_role("button", name="Renew the token").click()
    link = organiser.get_by_label("Send ada this link").input_value()
    for opened in (link, renewed["link"]):  # The older link leaves the newer token alone.
        page.goto(opened)
        expect(page).to_have_url(address)
    page.reload()
    expect(page.get_by_role("button", name="Mark a new version")).to_be_visible()


@pytest.mark.usefixtures("sandbox")
def test_the_organiser_sets_the_deadline_in_local_time(site, page):
    site.post("/api/ladders", name="timed", hosted=True)
    browser = page.context.new_cdp_session(page)
    browser.send("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Kolkata"})
    page.goto(f"/#token={site.server.admin_token}")
    expect(page.get_by_text("New match")).to_be_visible()
    page.goto("/ladders/timed")
    page.get_by_label("Deadline for hand-ins").fill("2090-02-01T18:00")
    page.get_by_role("button", name="Set the deadline").click()
    expect(page.get_by_text("February 1, 2090, at 6:00")).to_be_visible()
    until = site.admin.get("/api/ladders/timed").json()["hand_in_until"]
    assert datetime.fromisoformat(until) == datetime(2090, 2, 1, 12, 30, tzinfo=UTC)
    expect(page.get_by_label("Deadline for hand-ins")).to_have_value("2090-02-01T18:00")
    page.get_by_label("Deadline for hand-ins").clear()
    page.get_by_role("button", name="Set the deadline").click()
    expect(page.get_by_text("Hand-ins close")).to_be_hidden()
    with page.expect_download() as download:
        page.get_by_role("link", name="Contest file").click()
    assert (
        download.value.path().read_text() == site.admin.get("/api/ladders/timed/contest.toml").text
    )
