import pytest_asyncio

from tests.live import running


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def live():
    """One server for a module that has `pytestmark = pytest.mark.asyncio(loop_scope="module")`."""
    async with running() as server:
        yield server
