"""Writing a ladder's hand-ins as folders, for a tournament."""

import io
from pathlib import Path

from fogline.scripts.common.admin_client import Admin, Refused
from fogline.scripts.common.files import file_errors
from fogline.scripts.common.runtime import Failure, say
from fogline.scripts.players.snapshots.archives import read_zip
from fogline.scripts.players.snapshots.files import write_files
from fogline.scripts.players.snapshots.hand_in import hand_in_snapshot


async def export_code(admin: Admin, ladder: str, folder: Path) -> None:
    """Each entrant's last good hand-in before the deadline. Nothing is written unless all came."""
    _require_empty(folder)
    entrants = [
        row["name"] for row in (await admin.ladder("GET", ladder))["ranking"] if not row["house"]
    ]
    archives = {}
    for name in entrants:
        try:
            path = f"/api/ladders/{ladder}/hand-ins/final/code?entrant={name}"
            archives[name] = (await admin.request("GET", path)).content
        except Refused as refusal:
            if refusal.code != "UNKNOWN_HAND_IN":
                raise
    for name, archive in archives.items():
        with file_errors(folder):
            write_files(hand_in_snapshot(read_zip(io.BytesIO(archive))).files, folder / name)
    say(f"Hand-ins written to {folder}: {len(archives)}.", err=True)
    if missing := sorted({*entrants} - {*archives}):
        say(f"No good hand-in before the deadline: {', '.join(missing)}.", err=True)


def _require_empty(folder: Path) -> None:
    with file_errors(folder):
        if folder.exists() and any(folder.iterdir()):
            raise Failure(f"{folder} is not empty, so it is left alone; name a new folder")
