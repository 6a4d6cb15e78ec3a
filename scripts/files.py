"""Reading the files that users name."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from fogline.engine.origin import Setup
from fogline.engine.scenario import ScenarioError, read_scenario
from fogline.scripts.runtime import Failure


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turn trouble with a file into a failure that names it."""
    try:
        yield
    except OSError as error:
        raise Failure(f"{path}: {error.strerror}") from None
    except ScenarioError as error:
        raise Failure(f"{path}: {error}") from None


def scenario_setting(path: Path | None, rules: str | None) -> Any:
    """A checked scenario file, as the value of a match's `scenario`."""
    if path is None:
        return None
    with naming(path):
        scenario = read_scenario(path.read_bytes())
        scenario = msgspec.structs.replace(scenario, rules=scenario.rules or rules, plans=[])
        Setup.of_scenario(scenario).new_world()
    return msgspec.to_builtins(scenario)
