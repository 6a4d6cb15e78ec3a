import shutil

import pytest

from tests.commands import missing


@pytest.fixture(autouse=True)
def bubblewrap():
    if not shutil.which("bwrap"):
        missing("bubblewrap is not installed")
