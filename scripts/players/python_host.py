"""The program that runs a file bot in a process of its own. `PythonBot` is the other end.

It reads msgpack from stdin: the rules, and then a frame per tick as on a socket. It writes a line
of JSON to stdout once the bot is loaded, and one for each tick that it plays.
"""

import atexit
import gc
import os
import sys
import time
import traceback
from bdb import BdbQuit
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

import msgpack
import msgspec

from fogline.engine import View
from fogline.engine.text import printable
from fogline.engine.views.player_view import with_seconds_left
from fogline.protocol.diffs.player import ViewDecoder
from fogline.protocol.diffs.skipping import after_skipping
from fogline.protocol.server_messages import rules_from_data
from fogline.scripts.players.answers import Answer, BotError, ask
from fogline.scripts.players.file_bot import FileBot

_READ_BYTES = 2**20
_NO_TERMINAL = "the bot stopped at a breakpoint: for a prompt, use fogline run --debug"


class HostLine(Answer, omit_defaults=True):
    """The bot's code could forge one, so the match trusts none of it."""

    crash: str | None = None
    params: dict[str, Any] = msgspec.field(default_factory=dict)
    """In the first line."""


def main() -> None:
    is_debugging, has_ended_well = bool(os.environ.get("FOGLINE_DEBUG")), list[bool]()
    frames, answers = _take_pipes(is_debugging)
    gc.freeze()  # No collection need look at Fogline's own objects again.
    atexit.register(_exit_quickly, has_ended_well)  # Before any of the bot's, so it runs last.
    if not (is_debugging or os.environ.get("PYTHONBREAKPOINT")):
        sys.breakpointhook = _refuse_breakpoint
    try:
        bot = FileBot(Path(sys.argv[1]), params=msgspec.json.decode(sys.argv[2]))
        _send(answers, HostLine(0, params=_plain_values(bot.params)))
        for view in _views(frames):
            _send(answers, ask(bot, view))
        has_ended_well.append(True)
    except BotError as error:
        message = printable(str(error))
        if isinstance(error.__cause__, BdbQuit) and not is_debugging:
            message += f"; {_NO_TERMINAL}"
        if (cause := error.__cause__) and (ours := cause.__traceback__) and ours.tb_next:
            traceback.print_tb(ours.tb_next.tb_next)  # Only the bot's own frames.
            traceback.print_exception(type(cause), cause.with_traceback(None), None, chain=False)
        _send(answers, HostLine(0, crash=message))
        sys.exit(1)


def _exit_quickly(has_ended_well: list[bool]) -> None:
    """Python's own exit costs a tenth of a match. Only such things as open files need it."""
    if has_ended_well and not any(
        hasattr(kind, "__del__") for kind in {*map(type, gc.get_objects())}
    ):
        sys.stdout.flush()
        os._exit(0)


def _plain_values(params: dict[str, Any]) -> dict[str, Any]:
    """A flag gives a list or a map whole, so only its kind matters. Any other object has none."""
    empty: dict[type, Any] = {list: [], tuple: [], dict: {}}
    return {
        key: value if type(value) in (bool, int, float, str) else empty.get(type(value))
        for key, value in params.items()
    }


def _take_pipes(is_debugging: bool) -> tuple[BinaryIO, BinaryIO]:
    """Move the pipes aside, so that nothing the bot prints or reads can disturb them."""
    pipes = os.fdopen(os.dup(0), "rb", buffering=0), os.fdopen(os.dup(1), "wb")
    if not is_debugging:
        keyboard = os.open(os.devnull, os.O_RDONLY)
    elif sys.platform == "win32":
        keyboard = os.open("CONIN$", os.O_RDWR)
    else:
        keyboard = int(os.environ["FOGLINE_TERMINAL_FD"])
    os.dup2(keyboard, 0)
    os.dup2(2, 1)
    return pipes


def _refuse_breakpoint(*_: object, **__: object) -> NoReturn:
    raise BdbQuit("no terminal")


def _views(frames: BinaryIO) -> Iterator[View]:
    """Until the match closes the pipe. A bot that fell behind gets the newest tick."""
    messages = msgpack.Unpacker(strict_map_key=False)
    while received := frames.read(_READ_BYTES):
        messages.feed(received)
        newest = None
        for message in messages:
            if message["type"] == "rules":
                decoder = ViewDecoder(rules_from_data(message["rules"]), message["words"])
            else:
                view, deadline = decoder.view(message), message["deadline"]
                newest = after_skipping(newest, view) if newest else view
        if newest:
            yield with_seconds_left(newest, deadline - time.monotonic())


def _send(answers: BinaryIO, answer: Answer) -> None:
    answers.write(msgspec.json.encode(answer) + b"\n")
    answers.flush()


if __name__ == "__main__":
    main()
