"""Reading and writing the files that users name."""

import json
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


def read_text_file(path: Path, most_bytes: int) -> str:
    """A file that someone hands in: UTF-8, UTF-16 or UTF-32, with or without a byte order mark.

    Line ends are left as they are. Raises `Failure`, with the file and the cause.
    """
    with file_errors(path), path.open("rb") as file:
        return text_of(file.read(most_bytes + 1), path, most_bytes)


def text_of(source: bytes, path: Path | str, most_bytes: int) -> str:
    """As `read_text_file`, for a file that is in memory."""
    if len(source) > most_bytes:
        limit = f"{most_bytes >> 20} MiB" if most_bytes >> 20 else f"{most_bytes >> 10} KiB"
        raise Failure(f"{path}: a file of this kind holds at most {limit}")
    try:
        return source.decode(json.detect_encoding(source))
    except UnicodeDecodeError as error:
        cause = f"byte {error.start} is not {error.encoding.upper()} text"
        raise Failure(f"{path}: {cause}; save the file as UTF-8") from None


def read_scenario_file(path: Path) -> Scenario:
    return read_scenario(read_text_file(path, _LARGEST_SCENARIO_BYTES))


def scenario_setting(path: Path | None, rules: RulesSpec | None) -> Any:
    """A checked scenario file, as the value of a match's `scenario`."""
    if path is None:
        return None
    with file_errors(path):
        scenario = read_scenario_file(path)
        scenario = msgspec.structs.replace(scenario_under(scenario, rules), plans=[])
        WorldSetup.of_scenario(scenario).new_world()
    return msgspec.to_builtins(scenario)
