"""The rule cases: each line of cases/*.jsonl is a scenario and the states that it must give."""

import json
import re
from pathlib import Path

import pytest

from fogline.engine.scenario_runner import run_scenario
from fogline.engine.scenarios.schema import ScenarioError, scenario_from
from tests.boards import piece, scenario

ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
CASES = [
    pytest.param(case, id=f"{path.stem}: {case['about']}")
    for path in sorted(Path(__file__).parent.glob("cases/*.jsonl"))
    for case in map(json.loads, path.read_text().splitlines())
]


def comparable(ticks, given_ids):
    """Hide what the cases leave open: new ids, and the order of objects and events."""
    ticks = json.loads(ID.sub(lambda m: m[0] if m[0] in given_ids else "new", json.dumps(ticks)))
    for tick in ticks:
        for state in tick["states"].values():
            for name in ("objects", "events"):
                state[name].sort(key=lambda item: json.dumps(item, sort_keys=True))
    return ticks


@pytest.mark.parametrize("case", CASES)
def test_a_case_gives_its_expected_states(case):
    given_ids = set(ID.findall(json.dumps(case["scenario"])))
    ticks = [outcome.as_data() for outcome in run_scenario(scenario_from(case["scenario"]))]
    assert comparable(ticks, given_ids) == comparable(case["expect"], given_ids)


def test_an_impossible_position_is_refused_before_any_tick_is_asked_for():
    data = scenario({"red": [piece(1, "WORKER", (1, 1))]}, obstacles=[[1, 1]])
    with pytest.raises(ScenarioError, match="obstacle"):
        run_scenario(scenario_from(data))
