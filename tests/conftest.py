from collections import Counter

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
    programs = find_programs() or missing(
        "no PostgreSQL: apt install postgresql, or put pg_ctl on PATH"
    )
    with PostgresServer(programs) as server:
        yield server


def pytest_terminal_summary(terminalreporter):
    """One line for each reason, where -rs would print one for each test."""
    reasons = Counter(report.longrepr[2] for report in terminalreporter.stats.get("skipped", []))
    for reason, count in reasons.most_common():
        terminalreporter.write_line(f"{count} skipped: {reason.removeprefix('Skipped: ')}")
