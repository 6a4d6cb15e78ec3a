from pathlib import Path

import pytest

from tests.commands import missing

SDK_FOR = {"modern": "0.2.9", "classic": "0.1.0"}


@pytest.fixture(params=SDK_FOR)
def rules(request):
    return request.param


@pytest.fixture
def sdk_python(rules):
    """The interpreter that has the official SDK for these rules."""
    folder = Path(__file__).parents[2] / ".venv" / f"sdk-{SDK_FOR[rules]}"
    if not (folder / "installed").exists():
        missing(f"arena-hero {SDK_FOR[rules]} is not installed in {folder}; `make test` does that")
    return str(folder / "bin" / "python")
