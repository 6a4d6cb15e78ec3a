import pytest
import pytest_asyncio

from tests.commands import missing
from tests.live import running
from tests.postgres import PostgresServer, find_programs


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def live():
    """One server for a module that has `pytestmark = pytest.mark.asyncio(loop_scope="module")`."""
    async with running() as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    programs = find_programs() or missing("no PostgreSQL: its pg_ctl is not on PATH")
    with PostgresServer(programs) as server:
        yield server
