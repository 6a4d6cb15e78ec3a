"""The jobs that check a ladder's hand-in, and play the hand-ins of one match."""

import asyncio
import io
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from fogline.engine.text import printable
from fogline.protocol import ConnectionFailed, connect
from fogline.protocol.codec import pack
from fogline.scripts.common.admin_client import Admin, report_crash
from fogline.scripts.common.runtime import Failure
from fogline.scripts.contests.checking import check_snapshot
from fogline.scripts.contests.executor import LocalExecutor
from fogline.scripts.players.answers import Answer, BotError
from fogline.scripts.players.open_bot import open_bot
from fogline.scripts.players.play_seat import ConnectedSeat, SeatAccess
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.sandbox.bubblewrap import Sandbox
from fogline.scripts.players.snapshots.archives import read_zip, write_zip
from fogline.scripts.players.snapshots.hand_in import SETTINGS_FILE, hand_in_snapshot
from fogline.scripts.players.snapshots.snapshot import Snapshot, unpacked_bot
from fogline.scripts.players.specs import BotSpec
from fogline.server.ladder.hosting import START_SECONDS, HostedSeat
from fogline.server.storage.hand_ins import Checked, ForfeitLog

_LOG_BYTES = 2**15
_MOST_BUILT_MB = 64
_RECONNECT_SECONDS = 5
_ENVELOPE_BYTES = 64
"""What a frame has besides its plan."""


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
    try:
        built = _as_stored(executor.built, snapshot) if snapshot.build else None
    except (BotError, UnicodeEncodeError) as error:
        return Checked(check.sha256, printable(f"{name}, once it is built: {error}"), output)
    return Checked(check.sha256, None, output, built)


def _as_stored(built: Snapshot, source: Snapshot) -> bytes:
    """With the bot.toml that was checked, whatever the build did to it."""
    archive = write_zip(built.files | {SETTINGS_FILE: source.files[SETTINGS_FILE]})
    if len(archive) > _MOST_BUILT_MB << 20:
        raise BotError(f"its zip is over {_MOST_BUILT_MB} MB")
    hand_in_snapshot(read_zip(io.BytesIO(archive)))  # Or each of its matches would be void.
    return archive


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
        playing = (_play(bot, options, url, seat) for bot, seat in zip(bots, seats, strict=True))
        logs = zip(seats, await asyncio.gather(*playing), strict=True)
        return {seat.name: log for seat, log in logs if log}


def _unpacked(seat: HostedSeat, folder: Path) -> BotSpec:
    hand_in_snapshot(read_zip(io.BytesIO(seat.archive))).unpack(folder)
    return unpacked_bot(BotSpec(seat.name, ""), folder)


async def _play(
    bot: BotSpec, options: ProcessOptions, url: str, hosted: HostedSeat
) -> ForfeitLog | None:
    """A seat that leaves makes its match void, so a hand-in must never cost it its socket."""
    seat, what = connect(url, hosted.token, reconnect_seconds=_RECONNECT_SECONDS), None

    @asynccontextmanager
    async def seated() -> AsyncIterator[ConnectedSeat]:
        async with seat:
            try:
                yield seat
            except Failure:  # Before the socket closes, since a deadline may come in between.
                await report_crash(url, hosted.token)
                raise

    def check_size(answer: Answer, _seconds: float) -> None:
        with suppress(OverflowError):  # The seat refuses that plan without sending it.
            if len(pack(answer.plan)) + _ENVELOPE_BYTES > hosted.frame_bytes:
                raise BotError(f"sent a plan over the limit of {hosted.frame_bytes:,} bytes")

    try:
        async with open_bot(bot.name, bot, options, START_SECONDS) as play:
            await play(SeatAccess(seated, on_answer=check_size))
    except (Failure, ConnectionFailed) as failure:
        if isinstance(failure, Failure) or failure.reason == "RATE_LIMITED":
            what = printable(str(failure)).removesuffix("; see --connect-seconds")
            await report_crash(url, hosted.token)
    if not (what or (seat.result and bot.name in seat.result.forfeits)):
        return None
    log = Path(options.logs or "", f"{bot.name}.log")
    return ForfeitLog(what, _end_of(await asyncio.to_thread(log.read_bytes)))


def _end_of(log: bytes) -> str:
    lines = log[-_LOG_BYTES:].decode(errors="replace").splitlines()
    return "".join(f"{printable(line.expandtabs())}\n" for line in lines)
