import json
import re
import shlex
import shutil
import sys

from tests.commands import error_of, missing
from tests.ladder_commands import short_ladder

CRASHES_ONCE = """
from pathlib import Path
seen = []
def act(view):
    seen.append(view.tick)
    print("seen", seen)
    if view.tick == 2 and not Path("crashed").exists():
        Path("crashed").touch()
        1 / 0
"""


async def test_each_match_gets_a_fresh_bot_and_a_crash_costs_one_match(tmp_path):
    (tmp_path / "bot.py").write_text(CRASHES_ONCE)
    async with short_ladder(absent_seconds=1) as ladder:
        done = await ladder.play("bot.py", "--matches", "2", "--new-version", cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        crashed, played = done.stdout.splitlines()
        assert crashed.startswith("Lost against idle (ada left). Rating ")
        assert played.startswith("Drew against idle. Rating ")
        assert (await ladder.live.public.get(played.split("Replay: ")[1])).is_success
        row = await ladder.row()
    assert re.findall(r"seen \[(.*)\]", done.stderr) == ["1", "1, 2", "1", "1, 2", "1, 2, 3"]
    assert "bot.py:9: ZeroDivisionError" in done.stderr
    assert (row["matches"], row["forfeits"], row["version"]) == (2, 1, 2)


async def test_a_bot_that_cannot_start_is_told_why_and_forfeits_nothing(tmp_path):
    (tmp_path / "typo.py").write_text("def act(view)")
    (tmp_path / "hero.py").write_text("from arena_hero import ArenaHeroClient")
    async with short_ladder() as ladder:
        typo = await ladder.play("typo.py", "--new-version", cwd=tmp_path)
        hero = await ladder.play("hero.py", cwd=tmp_path)
        row = await ladder.row()
    assert (row["matches"], row["version"]) == (0, 1)
    assert "SyntaxError" in typo.stderr
    assert error_of(typo).startswith("fogline: typo.py ")
    assert "mine=python hero.py" in error_of(hero)


async def test_a_sandboxed_stdio_bot_plays_and_leaves_no_file(tmp_path):
    if not shutil.which("bwrap"):
        missing("bubblewrap is not installed")
    source = "import sys\nopen('left', 'x')\nfor line in sys.stdin: print('{}')"
    (tmp_path / "bot.py").write_text(source)
    bot = "stdio:" + shlex.join([sys.executable, "bot.py"])
    async with short_ladder() as ladder:
        done = await ladder.play(bot, "--sandbox", "--matches", "2", "--json", cwd=tmp_path)
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(each["outcome"], each["forfeits"]) for each in results] == [("draw", {})] * 2
    assert not (tmp_path / "left").exists()
