import gzip

import pytest

from fogline.scripts.common.output_files import FileKind, check_output
from fogline.scripts.common.runtime import Failure
from tests.commands import error_of, fogline

OTHERS = [b"def act(view): pass", b"name,email\n", b"<!doctype html>", gzip.compress(b"my notes")]


@pytest.mark.parametrize("kind", FileKind)
@pytest.mark.parametrize("content", OTHERS)
def test_a_file_of_another_kind_is_refused(tmp_path, kind, content):
    (tmp_path / "out").write_bytes(content)
    with pytest.raises(Failure, match="left alone"):
        check_output(tmp_path / "out", kind)


@pytest.mark.parametrize(
    "command",
    [
        "run idle idle --ticks 1 --replay out",
        "swarm --players 1 --ticks 1 --tick-seconds 0.1 --report out",
    ],
)
def test_a_command_replaces_only_an_empty_file_or_its_own_kind(tmp_path, command):
    (tmp_path / "out").write_text("a week of work")
    assert "left alone" in error_of(fogline(*command.split(), cwd=tmp_path))
    assert (tmp_path / "out").read_text() == "a week of work"
    (tmp_path / "out").write_text("")
    assert [fogline(*command.split(), cwd=tmp_path).returncode for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("name", ["tournament.json", "head-to-head.csv", "match-0001"])
def test_a_tournament_replaces_no_file_of_the_users_in_its_folder(tmp_path, name):
    (tmp_path / name).write_text("{}")
    done = fogline("tournament", "idle", "idle", "--out", ".", cwd=tmp_path)
    assert f"has {name}, which would be replaced" in error_of(done)
