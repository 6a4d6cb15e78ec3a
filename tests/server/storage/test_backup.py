"""The commands for backup and restore, taken from the docs and run while a match is played."""

import asyncio
import re
import shutil
import stat
from pathlib import Path

from fogline.server import Replay
from tests.commands import PATIENCE_SECONDS, environment, needs
from tests.live import eventually, running

OPERATIONS = Path(__file__).parents[3] / "docs/organisers/operations.md"


async def run_documented(word, folder, **variables):
    blocks = re.findall(r"```sh\n(.*?)```", OPERATIONS.read_text(), re.DOTALL)
    [commands] = [block for block in blocks if word in block]
    shell = await asyncio.create_subprocess_exec(
        "sh", "-ec", commands, cwd=folder, env=environment(**variables)
    )
    assert await asyncio.wait_for(shell.wait(), PATIENCE_SECONDS) == 0


async def back_up_and_restore(folder, db, back_up, restore):
    async def ticks_after(least):
        async def played():
            summary = (await live.public.get(path)).json()
            # 503, until the lease that is in the backup has run out.
            return summary.get("ticks", 0) > least and summary["ticks"]

        return await eventually(played)

    async with running({"lease_seconds": 2}, db=db, admin_token="admin") as live:
        match = await live.duel(pacing="deadline", tick_seconds=0.002, ticks=0)
        path = f"/api/matches/{match.id}"
        before = await ticks_after(20)
        await back_up()
        await match.post("stop")
    [backup] = folder.glob("backup.*")
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    async with running(db=await restore(), admin_token="admin") as live:
        resumed_at = await ticks_after(before - 1)
        await ticks_after(resumed_at)
        ticks = (await live.admin.post(f"{path}/stop")).json()["ticks"]
        (folder / "replay").write_bytes((await live.public.get(f"{path}/replay")).content)
    assert len(list(Replay(folder / "replay"))) == ticks + 1


async def test_sqlite(tmp_path):
    needs("sqlite3")
    db = str(tmp_path / "fogline.db")

    async def restore():
        await run_documented("cp -p backup.db", tmp_path)
        return db

    await back_up_and_restore(tmp_path, db, lambda: run_documented("VACUUM", tmp_path), restore)


async def test_postgres(postgres, tmp_path):
    needs("pg_dump")
    db, empty = postgres.new_database(), postgres.new_database()

    async def restore():
        await run_documented("pg_restore", tmp_path, FOGLINE_DB=empty)
        return empty

    await back_up_and_restore(
        tmp_path, db, lambda: run_documented("pg_dump", tmp_path, FOGLINE_DB=db), restore
    )


async def test_after_a_clean_stop_a_copy_of_the_one_file_has_everything(tmp_path):
    async with running(db=str(tmp_path / "fogline.db")) as live:
        match = await live.duel()
    shutil.copy(tmp_path / "fogline.db", tmp_path / "copy.db")
    async with running(db=str(tmp_path / "copy.db")) as live:
        assert (await live.admin.get(f"/api/matches/{match.id}")).status_code == 200
