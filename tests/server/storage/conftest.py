import pytest

from fogline.server.storage.postgres import Postgres
from fogline.server.storage.sqlite import Sqlite


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    if request.param == "postgres":
        return Postgres(request.getfixturevalue("postgres").new_database(), lease_seconds=60)
    return Sqlite(str(tmp_path / "store.db"))
