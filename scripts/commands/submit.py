import json
import shlex
import time
from typing import Any

import click

from fogline.scripts.common import options
from fogline.scripts.common.admin_client import Refused
from fogline.scripts.common.runtime import Failure, print_json, say
from fogline.scripts.ladder.author_client import Author, author_flags, print_indented
from fogline.scripts.players.answers import naming_the_bot
from fogline.scripts.players.snapshots.archives import write_zip
from fogline.scripts.players.snapshots.files import Files
from fogline.scripts.players.snapshots.hand_in import BOT_FILE, SETTINGS_FILE
from fogline.scripts.players.snapshots.snapshot import FOLDER
from fogline.scripts.players.snapshots.taking import Sources
from fogline.scripts.players.specs import BotSpec, lone_spec

_POLL_SECONDS = 0.5
_FILES_SHOWN = 10


@click.command(epilog="Example: fogline submit my_bot --url https://HOST/ladders/NAME")
@click.argument("bot")
@author_flags
@options.as_json
def command(bot: str, url: str, token: str | None, as_json: bool) -> None:
    """Hand a bot in to a ladder, which checks it and then plays it for you.

    BOT is a folder or a zip with a bot.py or a bot.toml, a Python file, or "stdio:COMMAND".
    """
    author, spec = Author(url, token), lone_spec(bot)
    with naming_the_bot(spec.shown):
        files = _files_of(spec)
    archive, most_bytes = write_zip(files), author.ladder()["hand_in_bytes"]
    if len(archive) > most_bytes:
        sizes = f"{len(archive):,} bytes as a zip, and the limit is {most_bytes:,}"
        raise Failure(f"{spec.shown} is too large: it is {sizes}")
    number = author.hand_in(f"{spec.label}.zip", archive)["number"]
    names = ", ".join(sorted(files)[:_FILES_SHOWN]) + ", …" * (len(files) > _FILES_SHOWN)
    say(f"Stored as hand-in {number}: {names}. Its check goes on even if you stop this.", err=True)
    checked = _wait_for_check(author, number)
    if as_json:
        print_json(checked)
    else:
        print_indented(checked["output"])
    if checked["error"]:
        raise Failure(f"{checked['error']}. Any earlier version plays on")
    if not as_json:
        say(f"OK: it plays as version {checked['version']}.", f"SHA-256: {checked['sha256']}")


def _files_of(spec: BotSpec) -> Files:
    if spec.is_built_in or spec.is_command:
        raise Failure("cannot be handed in: give a folder, a zip, a Python file or stdio:COMMAND")
    snapshot = Sources([spec], [], is_sandboxed=False, is_remote=True).snapshot_of(spec)
    files, start = dict(snapshot.files), snapshot.start
    if spec.is_stdio:
        words = (word.replace(FOLDER, ".") for word in BotSpec("", start.bot).words)
        files[SETTINGS_FILE] = (
            f"run = {json.dumps(shlex.join(words), ensure_ascii=False)}\n".encode()
        )
    elif not spec.is_hand_in:
        files.pop(SETTINGS_FILE, None)
        if start.bot != BOT_FILE and BOT_FILE in files:
            raise Failure(f"has a {BOT_FILE} beside it; give it a folder of its own")
        files[BOT_FILE] = files.pop(start.bot)
    return files


def _wait_for_check(author: Author, number: int) -> Any:
    while True:
        time.sleep(_POLL_SECONDS)
        try:
            listed = author.hand_ins()["hand_ins"]
        except Failure as failure:
            if isinstance(failure, Refused) and not failure.code.endswith("_UNAVAILABLE"):
                raise
            continue  # The server is restarting, and has the hand-in.
        for hand_in in listed:
            if hand_in["number"] == number and hand_in["status"] != "checking":
                return hand_in
