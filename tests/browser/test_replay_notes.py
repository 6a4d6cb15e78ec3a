import re

from playwright.sync_api import expect

from tests.browser.test_replay import viewing
from tests.commands import fogline_json

BOT = """
from fogline.engine import Plan

def act(view):
    plan = Plan()
    plan.note(f"<b>tick {view.tick}</b>")
    plan.note("my worker", at=view.workers[0])
    plan.note("the centre", at=(0, 0))
    plan.draw([(5, 5), (6, 5), (8, 5)], "red")
    plan.draw([(5, 7), (6, 7)], "nosuchcolour")
    print(f"<i>printed in {view.tick}</i>")
    return plan
"""
# The opaque colour half way between two cells, on the canvas over the ground.
COLOUR_BETWEEN = """(a, b) => {
  const [[x0, y0], [x1, y1]] = [board.pixelOf(a), board.pixelOf(b)];
  const context = document.querySelector(".board [role=img]").getContext("2d");
  const [red, green, blue, alpha] = context.getImageData((x0 + x1) / 2, (y0 + y1) / 2, 1, 1).data;
  return alpha === 255 ? `rgb(${red}, ${green}, ${blue})` : "";
}"""


def is_joined(page, first, second, colour):
    page.wait_for_function(f"() => ({COLOUR_BETWEEN})({first}, {second}) === {colour!r}")


def test_notes_are_shown_as_text_on_the_board_and_by_the_plan_until_hidden(page, tmp_path):
    (tmp_path / "writer.py").write_text(BOT)
    match = "--rules", "contest", "--ticks", 3, "--seed", 7, "--replay", "m.fogline"
    fogline_json("run", "idle", "writer.py", *match, cwd=tmp_path)
    with viewing(tmp_path / "m.fogline") as link:
        page.goto(f"{link}#tick=2&camera=6_6_40")
        others = page.locator("#plan-notes > *")
        expect(others).to_have_text(["<b>tick 2</b>", "[0, 0]the centre", "<i>printed in 2</i>"])
        expect(page.locator("#plan li", has_text="my worker")).to_contain_text("Worker")
        is_joined(page, [5, 5], [6, 5], "rgb(255, 0, 0)")
        is_joined(page, [6, 5], [8, 5], "")
        is_joined(page, [5, 7], [6, 7], "rgb(233, 130, 28)")  # The second player's colour.

        page.get_by_role("button", name="Notes").click()
        expect(page.locator(".note, #plan-notes pre")).to_have_count(0)
        is_joined(page, [5, 5], [6, 5], "")
        expect(page).to_have_url(re.compile("notes=hidden"))
        page.close()
