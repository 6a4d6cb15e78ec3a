"""Reading and writing the files that users name."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from fogline.engine.scenarios.schema import ScenarioError, read_scenario
from fogline.engine.world_setup import WorldSetup
from fogline.scripts.common.runtime import Failure


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turn trouble with a file into a failure that names it."""
    try:
        yield
    except OSError as error:
        raise Failure(f"{path}: {error.strerror}") from None
    except ScenarioError as error:
        raise Failure(f"{path}: {error}") from None


def check_writable(path: Path) -> None:
    """Before the work whose result it is to hold. The file is neither made nor changed."""
    if not path.parent.is_dir():
        raise Failure(f"{path}: there is no folder {path.parent}")
    with naming(path):
        if path.is_file():
            path.open("ab").close()
        elif not path.exists():
            tempfile.TemporaryFile(dir=path.parent).close()


def scenario_setting(path: Path | None, rules: str | None) -> Any:
    """A checked scenario file, as the value of a match's `scenario`."""
    if path is None:
        return None
    with naming(path):
        scenario = read_scenario(path.read_bytes())
        scenario = msgspec.structs.replace(scenario, rules=scenario.rules or rules, plans=[])
        WorldSetup.of_scenario(scenario).new_world()
    return msgspec.to_builtins(scenario)
