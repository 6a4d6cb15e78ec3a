import json
import re

import pytest

from fogline.engine.custom_rules import rules_from
from fogline.engine.model.rule_keys import KEYS
from fogline.engine.rules_toml import rules_as_toml
from fogline.engine.rulesets import RULESETS
from fogline.scripts.common.rules_file import read_rules_file
from fogline.scripts.common.runtime import Failure
from fogline.server import Replay
from tests.commands import error_of, fogline

LONG_SHOTS = 'name = "дальний \\"бой\\""\nshot_range = 4\n[kinds.WORKER]\ncost = 3\n'
RULES = rules_from({"name": 'дальний "бой"', "shot_range": 4, "kinds": {"WORKER": {"cost": 3}}})


def saved(folder, content):
    path = folder / "mine.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("rules", [*RULESETS.values(), RULES], ids=repr)
def test_printed_rules_read_back_the_same(rules, tmp_path):
    assert read_rules_file(saved(tmp_path, rules_as_toml(rules))) == (rules, {})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_saved_on_windows_reads_the_same(encoding, tmp_path):
    content = LONG_SHOTS.replace("\n", "\r\n").encode(encoding)
    assert read_rules_file(saved(tmp_path, content)) == (RULES, {})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[kinds.WORKER]\ncost = 0", "`kinds.WORKER.cost` must be a whole number from 1"),
        ("base = classic\n", "not valid TOML.*line 1.*'base = classic'"),
        ("shield = 1\nshield = 2", "not valid TOML.*'shield = 2'"),
        (LONG_SHOTS.encode("cp1251"), "byte 8 is not UTF-8 text; save the file as UTF-8"),
        (LONG_SHOTS.encode("utf-16")[:-1], r"byte \d+ is not UTF-16"),
        ("# nothing\n", "the file sets nothing"),
        ("shield = " + "[" * 5000, "a value is nested too deeply"),
        ("#" * 20_000, "a file of this kind holds at most 16 KiB"),
    ],
    ids=range(8),
)
def test_a_mistake_names_the_file(content, cause, tmp_path):
    with pytest.raises(Failure, match=f"mine.toml: {cause}"):
        read_rules_file(saved(tmp_path, content))


def test_every_key_is_printed_with_its_bounds_for_some_ruleset():
    printed = "".join(map(rules_as_toml, RULESETS.values()))
    for path, key in KEYS.items():
        bounds = f"to {key.choices[-1]:,}" if key.choices else "true or false"
        assert re.search(rf"^{path[-1]} = .*{bounds}\.$", printed, re.MULTILINE), path


def test_a_tournament_under_a_file_leaves_replays_that_need_no_file(tmp_path):
    path = saved(tmp_path, LONG_SHOTS)
    flags = "--rules", path, "--seeds=1", "--ticks=3", "--jobs=1", "--out=out", "--json"
    done = fogline("tournament", "idle", "farmer", *flags, cwd=tmp_path)
    path.unlink()
    first, _ = json.loads(done.stdout)["matches"]
    moment = next(iter(Replay(tmp_path / "out" / first["replay"])))
    assert moment.view("farmer").rules == RULES


def test_too_many_bots_for_a_walled_map_are_refused(tmp_path):
    done = fogline("run", "--rules=contest", *["idle"] * 5, cwd=tmp_path)
    assert error_of(done) == "fogline: the contest rules seat at most 4 players, not 5"
