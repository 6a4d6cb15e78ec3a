import json
import shlex

from tests.commands import error_of
from tests.ladder_commands import short_ladder
from tests.sdk.conftest import SDK_FOR
from tests.sdk.sdk_process import PROGRAMS


def command_of(sdk_python):
    return "mine=" + shlex.join([sdk_python, str(PROGRAMS / "no_address.py")])


async def test_a_bot_plays_match_after_match_under_its_sdks_rules(rules, sdk_python, tmp_path):
    async with short_ladder(rules="modern" if rules == "modern" else "contest") as ladder:
        done = await ladder.play(command_of(sdk_python), "--matches", "2", "--json", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(each["outcome"], each["forfeits"]) for each in results] == [("draw", {})] * 2


async def test_under_other_rules_it_is_told_why_and_forfeits_nothing(rules, sdk_python, tmp_path):
    async with short_ladder(rules="contest" if rules == "modern" else "modern") as ladder:
        done = await ladder.play(command_of(sdk_python), cwd=tmp_path)
        assert (await ladder.row())["matches"] == 0
    assert f"One on SDK {SDK_FOR[rules]} needs a ladder with rules built on {rules}" in error_of(
        done
    )
