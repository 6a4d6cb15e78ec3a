"""Opening the replay that a user names: a file, or a link to a match on a server."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from fogline.engine.model.notes import NotesByPlayer
from fogline.scripts.common.admin_client import Admin
from fogline.scripts.common.runtime import Failure, run
from fogline.scripts.players.notes_file import load_notes, notes_path
from fogline.scripts.players.processes import LOGS
from fogline.server import Replay, ReplayError

_LINK = re.compile(r"(?:http|ws)(s?://[^?#]*?)(?:/api)?/matches/([a-z0-9]+)\b.*", re.DOTALL)


class OpenReplay(NamedTuple):
    replay: Replay
    file: Path
    notes_file: Path
    """Beside the file. A link's is in the folder of logs."""

    @property
    def checksum(self) -> str | None:
        return self.replay.result.checksum if self.replay.result else None

    def notes(self) -> NotesByPlayer:
        return load_notes(self.notes_file, self.checksum)


@contextmanager
def opened_replay(source: str, trusted: bool) -> Iterator[OpenReplay]:
    """Playing a replay can fail as opening it can, so both become a `Failure`."""
    with ExitStack() as stack:
        file = beside = Path(source)
        if "://" in source:
            if not (link := _LINK.fullmatch(source)):
                raise Failure("a replay's link is like https://HOST/matches/ID/replay")
            token = parse_qs(urlsplit(source).fragment).get("token", [None])[0]
            beside = LOGS / f"{link[2]}.fogline"
            file = Path(stack.enter_context(tempfile.TemporaryDirectory()), beside.name)
            file.write_bytes(run(_download(f"http{link[1]}", link[2], token)))
        try:
            yield OpenReplay(Replay(file, trusted=trusted), file, notes_path(beside))
        except ReplayError as error:
            raise Failure(str(error)) from None


async def _download(server: str, match_id: str, token: str | None) -> bytes:
    async with Admin(server, token, needs_token=False) as api:
        return await api.replay(match_id)
