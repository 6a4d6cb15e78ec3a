"""The program that runs a file or stdio bot in a local match. `PipedBot` is the other end.

It reads msgpack from stdin: the rules, then a frame per tick as on a socket, and rejections to log.
It writes an `Answer` to stdout once the bot is loaded, and one for each tick that it plays.
"""

import gc
import os
import sys
from bdb import BdbQuit
from collections.abc import Iterator
from typing import Any, BinaryIO, NoReturn

import msgpack
import msgspec

from fogline.engine import View
from fogline.engine.text import printable
from fogline.protocol.client.player import after_skipping
from fogline.protocol.diffs.player import ViewDecoder
from fogline.protocol.server_messages import rules_from_data
from fogline.scripts.bots.answers import ask
from fogline.scripts.bots.file_bot import BotError, load_bot

_READ_BYTES = 2**20
_NO_TERMINAL = "the bot stopped at a breakpoint: for a prompt, use fogline run --debug"


class Answer(msgspec.Struct, omit_defaults=True):
    """One line of JSON. The bot's code could forge it, so the match trusts none of it."""

    tick: int | None = None
    plan: Any = None
    malformed: list[str] = []
    """Why a return value, or each of a stdio bot's stray lines, is no plan."""
    crash: str | None = None


def main() -> None:
    gc.freeze()  # No collection need look at Fogline's own modules again.
    is_debugging = bool(os.environ.get("FOGLINE_DEBUG"))
    frames, answers = _take_pipes(is_debugging)
    if not (is_debugging or os.environ.get("PYTHONBREAKPOINT")):
        sys.breakpointhook = _refuse_breakpoint
    try:
        bot = load_bot(sys.argv[1])
        _send(answers, Answer())
        for view, left_ms in _views(frames):
            plan, rejections = ask(bot, view, left_ms / 1000)
            if plan is not None or rejections:
                _send(answers, Answer(view.tick, plan, [each.message for each in rejections]))
    except BotError as error:
        message = printable(str(error))
        if isinstance(error.__cause__, BdbQuit) and not is_debugging:
            message += f"; {_NO_TERMINAL}"
        print(message, file=sys.stderr)
        _send(answers, Answer(crash=message))
        sys.exit(1)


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


def _views(frames: BinaryIO) -> Iterator[tuple[View, int]]:
    """Until the match closes the pipe. A bot that fell behind gets the newest tick."""
    messages = msgpack.Unpacker(strict_map_key=False)
    while received := frames.read(_READ_BYTES):
        messages.feed(received)
        newest = None
        for message in messages:
            if message["type"] == "rules":
                decoder = ViewDecoder(rules_from_data(message["rules"]), message["words"])
            elif message["type"] == "log":
                print(message["line"], file=sys.stderr)
            else:
                view, left_ms = decoder.view(message), message["left_ms"]
                newest = after_skipping(newest, view) if newest else view
        if newest:
            yield newest, left_ms


def _send(answers: BinaryIO, answer: Answer) -> None:
    answers.write(msgspec.json.encode(answer) + b"\n")
    answers.flush()


if __name__ == "__main__":
    main()
