"""Running a bot on a replay's views, with a debugger in one tick."""

import pdb
import sys
from bdb import BdbQuit
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import click

from fogline.engine import Plan, View
from fogline.engine.model.notes import TickNotes
from fogline.engine.model.plan_validation import PlanRejected, check_plan
from fogline.engine.model.world import Player, World
from fogline.engine.text import quote
from fogline.engine.views.fog import ViewBuilder
from fogline.engine.views.player_view import with_seconds_left
from fogline.scripts.bots import Bot
from fogline.scripts.common.runtime import Failure, say
from fogline.scripts.players.answers import BotError, ask
from fogline.scripts.players.blocking_bot import BlockingBot
from fogline.scripts.players.file_bot import FileBot
from fogline.scripts.players.notes_file import Notebook
from fogline.scripts.terminal.position import action_in_words, notes_in_words, piece_in_words
from fogline.server.match.records import TickRecord, merged_plan, missed_in, plans_in
from fogline.server.replays.reader import Replay, read_records


def check_choice(replay: Replay, name: str, tick: int | None) -> None:
    """Fail before the bot runs, unless the replay has this player in this tick."""
    played: list[int] = []
    players: list[str] = []
    for world, record in read_records(replay)[1]:
        players = [*world.players, *(record.joins if record else ())]
        if record and name in players:
            if tick in (None, world.tick):
                return
            played.append(world.tick)
    if name not in players:
        known = ", ".join(players[:10]) + (", …" if players[10:] else "")
        raise Failure(f"the replay has no player {quote(name)}; choose from {known}")
    ticks = f"ticks {played[0]} to {played[-1]}" if played else "no tick"
    raise Failure(f"{name} played {ticks} in this replay, and not tick {tick or 1}")


def debug(
    replay: Replay, bot: Bot, name: str, tick: int | None, stops: bool, notebook: Notebook
) -> None:
    """Feed the bot every view up to `tick`, so that it remembers what it did in the match."""
    has_differed, (header, ticks) = False, read_records(replay)
    try:
        for world, record in ticks:
            if not record or (name not in world.players and name not in record.joins):
                continue
            player = world.player_or_stand_in(name)
            view, recorded = ViewBuilder(world).view(player), _recorded_plan(world, record, name)
            with_seconds_left(view, header.settings.tick_seconds)
            if world.tick == tick:
                if stops and isinstance(bot, FileBot):
                    say(f"Tick {tick} of {name}. Type n to step, c to finish, or q to quit.")
                    bot.function = partial(_call_in_debugger, bot.function)
                elif stops:
                    click.pause(f"Tick {tick} is next. Attach a debugger, and press a key.")
                _compare(view, _plan_of(bot, view, player, notebook), recorded)
                for line in notes_in_words(view, notebook.by_tick(0).get(view.tick, TickNotes())):
                    say(line)
                return
            with _breakpoints_ignored():
                plan = _plan_of(bot, view, player, notebook)
            if isinstance(recorded, Plan) and plan != recorded and not has_differed:
                has_differed = True
                say(f"In tick {world.tick} the bot first plans otherwise than in the match.")
    except BotError as error:
        if isinstance(error.__cause__, BdbQuit):
            return
        if stops and error.__cause__:
            say(f"{error}")
            say("The debugger is where the bot failed. Type q to quit.")
            pdb.post_mortem(error.__cause__.__traceback__)
        raise


def _call_in_debugger(function: Callable[[View], Any], view: View) -> Any:
    """Like `pdb.runcall`, which would make quitting look like an empty plan."""
    debugger = pdb.Pdb()
    debugger.reset()
    sys.settrace(debugger.trace_dispatch)
    try:
        return function(view)
    finally:
        sys.settrace(None)


@contextmanager
def _breakpoints_ignored() -> Iterator[None]:
    hook, sys.breakpointhook = sys.breakpointhook, lambda *_, **__: None
    try:
        yield
    finally:
        sys.breakpointhook = hook


def _plan_of(bot: Bot, view: View, player: Player, notebook: Notebook) -> Plan | str:
    """The plan as a match would accept it, or why it would not."""
    answer = bot.answer(view) if isinstance(bot, BlockingBot) else ask(bot, view)
    notebook.add(answer)
    if answer.plan is None:
        return f"REJECTED: MALFORMED: {answer.malformed[0]}"
    try:
        return check_plan(view.rules, player, answer.plan, tick=view.tick)
    except PlanRejected as rejection:
        return f"REJECTED: {rejection}"


def _recorded_plan(world: World, record: TickRecord, name: str) -> Plan | str:
    """What the bot sent, without the actions that a person added, or why it had no plan."""
    if why := missed_in(list(world.players), record).get(name):
        return f"{why.reason}: {why.detail}" if why.detail else why.reason
    sent = plans_in(world, record).get(name, {})
    return sent.get("AGENT") or merged_plan(sent)


def _compare(view: View, now: Plan | str, recorded: Plan | str) -> None:
    heading = f"Its plan for tick {view.tick}"
    if now == recorded:
        _print_plan(heading, view, now)
        say("That is the same as in the match.")
    elif isinstance(now, Plan) and isinstance(recorded, Plan):
        say(f"{heading} differs from the match's:")
        orders, before = _orders(view, now), _orders(view, recorded)
        for subject in sorted(orders | before):
            order, earlier = orders.get(subject, "no order"), before.get(subject, "no order")
            note = "" if order == earlier else f"  (in the match: {earlier})"
            say(f"  {subject}: {order}{note}")
    else:
        _print_plan(heading, view, now)
        _print_plan("In the match", view, recorded)


def _print_plan(heading: str, view: View, plan: Plan | str) -> None:
    if isinstance(plan, str):
        say(f"{heading}: no plan, {plan}")
        return
    say(f"{heading}:" if plan != Plan() else f"{heading}: an empty plan.")
    for subject, order in sorted(_orders(view, plan).items()):
        say(f"  {subject}: {order}")


def _orders(view: View, plan: Plan) -> dict[str, str]:
    """Each action in words, by the object that takes it."""
    actions = ((piece, plan.action_of(piece)) for piece in view.objects if piece.controlled)
    return {piece_in_words(piece): action_in_words(action) for piece, action in actions if action}
