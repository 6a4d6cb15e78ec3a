"""The jobs that check a ladder's hand-in, and play the hand-ins of one match."""

import asyncio
import io
import tempfile
from pathlib import Path
from typing import Any

from fogline.engine.text import printable
from fogline.protocol import ConnectionFailed, connect
from fogline.scripts.common.admin_client import Admin, report_crash
from fogline.scripts.common.runtime import Failure
from fogline.scripts.contests.checking import check_snapshot
from fogline.scripts.contests.executor import LocalExecutor
from fogline.scripts.players.answers import BotError
from fogline.scripts.players.open_bot import open_bot
from fogline.scripts.players.play_seat import SeatAccess
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.sandbox.bubblewrap import Sandbox
from fogline.scripts.players.snapshots.archives import read_zip, write_zip
from fogline.scripts.players.snapshots.hand_in import hand_in_snapshot
from fogline.scripts.players.snapshots.snapshot import Snapshot, unpacked_bot
from fogline.scripts.players.specs import BotSpec
from fogline.server.ladder.hosting import START_SECONDS, HostedSeat
from fogline.server.storage.hand_ins import Checked, ForfeitLog

_LOG_BYTES = 2**15
_MOST_BUILT_MB = 64
_RECONNECT_SECONDS = 5


class _InThisProcess(LocalExecutor):
    """For the steps of a check, which is one job already. It keeps what was built."""

    def __init__(self, folder: Path) -> None:
        super().__init__(lambda job: job(), folder, jobs_at_once=1)

    async def share(self, key: str, snapshot: Snapshot) -> None:
        self.built = snapshot
        await super().share(key, snapshot)


async def check_job(
    name: str, source: bytes, settings: dict[str, Any], sandbox: Sandbox, _snapshots: Path
) -> Checked:
    try:
        snapshot = hand_in_snapshot(read_zip(io.BytesIO(source)))
    except BotError as error:
        return Checked(None, printable(f"{name} {error}"), "")
    duel = settings | {"min_players": 2}
    options = ProcessOptions(None, START_SECONDS, sandbox=sandbox)
    with tempfile.TemporaryDirectory(prefix="fogline-") as scratch:
        executor = _InThisProcess(Path(scratch))
        check = await check_snapshot(executor, BotSpec(name, ""), snapshot, name, duel, options)
    output = _end_of(check.build_log) + _end_of(check.log)
    if check.failure:
        return Checked(check.sha256, printable(f"{name} {check.failure.what}"), output)
    built = write_zip(executor.built.files) if snapshot.build else None
    if built and len(built) > _MOST_BUILT_MB << 20:
        return Checked(check.sha256, f"{name} is over {_MOST_BUILT_MB} MB once it is built", output)
    return Checked(check.sha256, None, output, built)


async def seats_job(
    url: str, seats: list[HostedSeat], sandbox: Sandbox, _snapshots: Path
) -> dict[str, ForfeitLog]:
    server, _, path = f"http{url.removeprefix('ws')}".rpartition("/matches/")
    async with Admin(server, None, needs_token=False) as api:
        # Dask runs a lost worker's job again, but a bot would have lost what it remembered.
        if (await api.summary(path.partition("/")[0]))["status"] != "lobby":
            raise Failure("the match began on a worker that was lost")
    with tempfile.TemporaryDirectory(prefix="fogline-") as scratch:
        bots = [_unpacked(seat, Path(scratch, "bots", seat.name)) for seat in seats]
        options = ProcessOptions(Path(scratch), sandbox=sandbox)
        playing = (_play(bot, options, url, s.token) for bot, s in zip(bots, seats, strict=True))
        logs = zip(seats, await asyncio.gather(*playing), strict=True)
        return {seat.name: log for seat, log in logs if log}


def _unpacked(seat: HostedSeat, folder: Path) -> BotSpec:
    hand_in_snapshot(read_zip(io.BytesIO(seat.archive))).unpack(folder)
    return unpacked_bot(BotSpec(seat.name, ""), folder)


async def _play(bot: BotSpec, options: ProcessOptions, url: str, token: str) -> ForfeitLog | None:
    seat, what = connect(url, token, reconnect_seconds=_RECONNECT_SECONDS), None
    try:
        async with open_bot(bot.name, bot, options, START_SECONDS) as play:
            await play(SeatAccess(lambda: seat))
    except (Failure, ConnectionFailed) as failure:
        # A hand-in can close its socket only with a huge plan. Any other loss makes the match void.
        if isinstance(failure, Failure) or failure.reason == "TOO_LARGE":
            what = printable(str(failure))
            await report_crash(url, token)
    if not (what or (seat.result and bot.name in seat.result.forfeits)):
        return None
    log = Path(options.logs or "", f"{bot.name}.log")
    return ForfeitLog(what, _end_of(await asyncio.to_thread(log.read_bytes)))


def _end_of(log: bytes) -> str:
    lines = log[-_LOG_BYTES:].decode(errors="replace").splitlines()
    return "".join(f"{printable(line.expandtabs())}\n" for line in lines)
