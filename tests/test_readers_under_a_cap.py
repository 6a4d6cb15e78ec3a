"""The fuzz tests of the readers, again with their memory and CPU time capped."""

import pytest

from tests.capped import linux_only, run_capped

pytestmark = linux_only

FUZZ_TESTS = [
    "engine/scenarios/test_schema.py::test_any_scenario_is_either_refused_or_played",
    "engine/model/test_plan_validation.py::test_any_plan_is_either_rejected_or_playable",
    "protocol/test_client_messages.py::test_only_rejections_that_can_be_sent_come_out_of_the_reader",
    "server/replays/test_reader.py::test_whatever_a_file_holds_only_a_replay_error_comes_out",
]


def test_the_fuzzed_readers_stay_under_the_caps():
    program = "import pytest, sys; sys.exit(pytest.main(['-q', *sys.argv[1:]]))"
    assert "passed" in run_capped(program, *(f"tests/{test}" for test in FUZZ_TESTS))[-1]


def test_a_program_that_passes_the_cap_fails():
    with pytest.raises(AssertionError, match="MemoryError"):
        run_capped("bytearray(2**30)")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        pytest.param(None, "at most 32 MiB", id="endless"),
        pytest.param("[" * 500_000, "nested", id="deep"),
        pytest.param(
            '{"players": {}, "x":' + "[" * 900 + "[]," * 100_000 + "[]" + "]" * 900 + "}",
            "",
            id="deep and wide",
        ),
        pytest.param(
            '{"players": {}, "' + "x" * 100_000 + '": [' + "[]," * 100_000 + "[]]}",
            "unknown field",
            id="long key and wide",
        ),
        pytest.param(
            '{"rules": "frontier", "map_radius": 8192,'
            ' "players": {"red": {"objects": [], "explored": "all"}}}',
            "the limit is 250,000",
            id="all explored",
        ),
    ],
)
def test_a_costly_scenario_file_is_refused_under_the_caps(tmp_path, source, cause):
    path = "/dev/zero" if source is None else tmp_path / "scenario.json"
    if source:
        path.write_text(source)
    program = """
import sys
from fogline.scripts.cli import main
sys.stderr = sys.stdout
try:
    main()
except SystemExit as stop:
    assert stop.code == 1
"""
    [line] = run_capped(program, "resolve", path)
    assert line.startswith(f"fogline: {path}: ")
    assert cause in line
