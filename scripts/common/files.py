"""Reading and writing the files that users name."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from fogline.engine.custom_rules import RulesSpec, scenario_under
from fogline.engine.model.rule_keys import RulesError
from fogline.engine.scenarios.schema import Scenario, ScenarioError, read_scenario
from fogline.engine.world_setup import WorldSetup
from fogline.scripts.common.runtime import Failure

_LARGEST_SCENARIO_BYTES = 2**25


@contextmanager
def file_errors(path: Path) -> Iterator[None]:
    """Turn an error in reading or writing a file into a `Failure` that names the file."""
    try:
        yield
    except OSError as error:
        raise Failure(f"{path}: {error.strerror}") from None
    except (ScenarioError, RulesError) as error:
        raise Failure(f"{path}: {error}") from None


def read_scenario_file(path: Path) -> Scenario:
    with path.open("rb") as file:
        source = file.read(_LARGEST_SCENARIO_BYTES + 1)
    if len(source) > _LARGEST_SCENARIO_BYTES:
        raise ScenarioError(f"a scenario file holds at most {_LARGEST_SCENARIO_BYTES >> 20} MiB")
    return read_scenario(source)


def scenario_setting(path: Path | None, rules: RulesSpec | None) -> Any:
    """A checked scenario file, as the value of a match's `scenario`."""
    if path is None:
        return None
    with file_errors(path):
        scenario = read_scenario_file(path)
        scenario = msgspec.structs.replace(scenario_under(scenario, rules), plans=[])
        WorldSetup.of_scenario(scenario).new_world()
    return msgspec.to_builtins(scenario)
