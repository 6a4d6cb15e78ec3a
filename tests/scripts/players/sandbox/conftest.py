import pytest

from tests.commands import needs


@pytest.fixture(autouse=True)
def bubblewrap():
    needs("bwrap")
