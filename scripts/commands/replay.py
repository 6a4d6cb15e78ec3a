import asyncio
import contextlib
import threading
import webbrowser
from typing import Any

import click
from msgspec.structs import asdict

from fogline.engine.model.notes import NotesByPlayer, TickNotes
from fogline.scripts.bots import BUILT_IN
from fogline.scripts.common import options
from fogline.scripts.common.files import file_errors
from fogline.scripts.common.runtime import Failure, print_json, run, say, start_logging
from fogline.scripts.players import replay_debugger
from fogline.scripts.players.blocking_bot import blocking_bot
from fogline.scripts.players.loading import load_bot
from fogline.scripts.players.notes_file import Notebook, save_notes
from fogline.scripts.players.replay_source import OpenReplay, opened_replay
from fogline.scripts.players.sandbox.flags import sandbox_flags, take_sandbox
from fogline.scripts.players.secret_variables import forget_secrets
from fogline.scripts.terminal.board import legend
from fogline.scripts.terminal.position import (
    action_in_words,
    boards,
    notes_in_words,
    piece_in_words,
)
from fogline.scripts.terminal.results import print_result
from fogline.scripts.terminal.story import print_story
from fogline.scripts.terminal.tables import Palette, print_rich
from fogline.server import Replay
from fogline.server.replays.story import story_of

_trusted = click.option(
    "--trusted", is_flag=True, help="Lift the limits on what a file of its size may cost to read."
)


_source = click.argument("source", metavar="FILE|LINK")


@click.group(epilog="Example: fogline replay verify game.fogline")
def command() -> None:
    """Work with a replay: a file, or the link to a finished match."""


@command.command(epilog="Example: fogline replay verify game.fogline")
@_source
@_trusted
@options.as_json
def verify(source: str, trusted: bool, as_json: bool) -> None:
    """Play a replay again, and check it against its checksums."""
    with opened_replay(source, trusted) as (replay, _, _):
        ticks = sum(1 for _ in replay) - 1
    result = replay.result
    if as_json:
        checksum = result and result.checksum
        return print_json(
            {"verified": True, "ticks": ticks, "checksum": checksum, "result": result}
        )
    if result:
        print_result(result, replay.rules, as_json=False)
    unfinished = "" if result else " The match had not finished."
    return click.echo(f"Verified {ticks} ticks of {replay.rules}.{unfinished}")


@command.command(epilog="Example: fogline replay show game.fogline --tick 90")
@_source
@click.option("--tick", type=int, help="Print this tick's board, plans and notes.")
@click.option("--player", help="With --tick: only what this player saw.")
@_trusted
@options.as_json
def show(source: str, tick: int | None, player: str | None, trusted: bool, as_json: bool) -> None:
    """Tell a match's story: turning points, timelines, stalls and failures. Or print one tick."""
    if player and tick is None:
        raise Failure("--player picks the fog of one tick, so it needs --tick")
    with opened_replay(source, trusted) as opened:
        if tick is not None:
            return _show_tick(opened, tick, player, as_json)
        story = story_of(opened.replay)
    return print_json(story) if as_json else print_story(story)


def _show_tick(opened: OpenReplay, tick: int, player: str | None, as_json: bool) -> None:
    if player:
        replay_debugger.check_choice(opened.replay, player, None)
    ticks = []
    for moment in opened.replay:
        if moment.tick == tick:
            break
        ticks.append(moment.tick)
    else:
        raise Failure(f"the replay has ticks {ticks[0]} to {ticks[-1]}, and not tick {tick}")
    names, notes = [name for name in moment.players if player in (None, name)], opened.notes()
    said = {name: notes.get(name, {}).get(tick, TickNotes()) for name in names}
    views = [moment.view(name) for name in names]
    if as_json:
        players = {
            view.player: {"state": view.as_state(), "plan": moment.plan(view.player)}
            | asdict(said[view.player])
            for view in views
        }
        return print_json({"tick": tick, "players": players})
    say(f"The start of tick {tick}, as {player or 'all the players'} saw it.")
    for part in *boards(views, Palette()), *(legend(view.rules) for view in views[:1]):
        print_rich(part)
    for view in views:
        plan, missed = moment.plan(view.player), moment.missed(view.player)
        state = f"{view.resources} resources, {view.scores.beacon_ticks} Beacon ticks"
        say("", f"{view.player}: {state}." + (f" No plan, {missed.reason}." if missed else ""))
        for piece in filter(lambda piece: piece.controlled, view.objects):
            action = plan.action_of(piece)
            place = f" at {list(piece.position)}" if piece.type == "CORE" else ""
            order = action_in_words(action) if action else "no order"
            say(f"  {piece_in_words(piece)}{place}, {piece.hp} HP: {order}")
        for line in notes_in_words(view, said[view.player]):
            say(line)
    return None


@command.command(epilog="Example: fogline replay debug game.fogline bot.py --player bot --tick 90")
@_source
@click.argument("bot")
@click.option("--player", required=True, help="Whose views the bot gets.")
@click.option(
    "--tick", type=int, help="The tick to stop in.  [default: play them all, for the notes]"
)
@click.option("--no-stop", is_flag=True, help="Only print the plan, or use your own debugger.")
@click.option("--param", "params", metavar="KEY=VALUE", multiple=True, help="As in the match.")
@_trusted
@sandbox_flags()
def debug(
    source: str, bot: str, player: str, tick: int | None, no_stop: bool, trusted: bool, **flags: Any
) -> None:
    """Feed a bot its recorded views, keep its notes, and stop in one tick.

    BOT is a Python file with act(view), a folder, a zip, "stdio:COMMAND", or a built-in bot.
    In the sandbox it has no terminal, so it does not stop.
    """
    sandbox = take_sandbox(flags) if bot not in BUILT_IN else None
    with opened_replay(source, trusted) as opened:
        replay_debugger.check_choice(opened.replay, player, tick)
        forget_secrets()
        params = {key: value for key, _, value in (flag.partition("=") for flag in flags["params"])}
        is_plain = not (sandbox or params)
        loaded = load_bot(bot) if is_plain else blocking_bot(bot, sandbox, opened.file, params)
        notebook, stops = Notebook(), not (no_stop or sandbox or tick is None)
        replay_debugger.debug(opened.replay, loaded, player, tick, stops, notebook)
    if written := notebook.by_tick(0):
        _add_notes(opened, player, written)
    elif tick is None:
        say("The bot made no notes.")


def _add_notes(opened: OpenReplay, player: str, written: dict[int, TickNotes]) -> None:
    """The log of the match itself stays."""
    notes = opened.notes()
    last = max(written)
    for tick, kept in notes.get(player, {}).items():
        earlier = kept.notes if tick > last else []
        written.setdefault(tick, TickNotes(earlier)).log = kept.log
    with file_errors(opened.notes_file):
        opened.notes_file.parent.mkdir(exist_ok=True)
    save_notes(opened.notes_file, opened.checksum, notes | {player: written})
    say(f"Its notes are in {opened.notes_file}, for `replay view` and `replay show`.", err=True)


@command.command(epilog="Example: fogline replay view game.fogline")
@_source
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="0 takes any free port.")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@_trusted
def view(source: str, port: int, no_browser: bool, trusted: bool) -> None:
    """Show a replay in the browser, until Ctrl-C."""
    start_logging()
    with contextlib.suppress(KeyboardInterrupt), opened_replay(source, trusted) as opened:
        run(_view(opened.replay, opened.notes(), port, opens_browser=not no_browser))


async def _view(replay: Replay, notes: NotesByPlayer, port: int, opens_browser: bool) -> None:
    # Imported here, so that `verify` loads no web server.
    from fogline.scripts.embedded_server import serving
    from fogline.server.replays.importer import IMPORTED_ID, import_replay

    async with serving(port) as (server, registry):
        await import_replay(registry.services, replay)
        registry.notes[IMPORTED_ID] = notes
        link = f"{server.url}/matches/{IMPORTED_ID}/replay"
        click.echo(link)
        click.echo("Serving the replay at this link. Ctrl-C stops.", err=True)
        if opens_browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        await asyncio.Event().wait()
