"""For `load_bot`: a bot on an event loop of its own, since the caller may have none."""

import weakref
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from anyio.from_thread import BlockingPortal, start_blocking_portal

from fogline.engine import View
from fogline.engine.model.plan_validation import malformed
from fogline.scripts.bots import Bot
from fogline.scripts.players.answers import Answer, BotError, naming_the_bot
from fogline.scripts.players.file_bot import FileBot
from fogline.scripts.players.open_bot import piped_bot
from fogline.scripts.players.params import default_params, require_params, with_typed_params
from fogline.scripts.players.play_seat import AnsweringBot
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.sandbox.bubblewrap import Sandbox
from fogline.scripts.players.snapshots.preparing import prepared
from fogline.scripts.players.specs import lone_spec


def blocking_bot(
    argument: str,
    sandbox: Sandbox | None = None,
    private: Path | None = None,
    params: Mapping[str, str] = {},
) -> Bot:
    """A stdio bot, a hand-in, or any bot in a sandbox, which hides `private`.

    A hand-in's `bot.py` runs in this process, unless there is a sandbox.
    """
    spec, options = lone_spec(argument), ProcessOptions(None, allows_network=True, sandbox=sandbox)
    if spec.is_command:
        raise BotError(f"{argument} connects by itself, so it cannot be given views")
    with ExitStack() as stack:
        portal = stack.enter_context(start_blocking_portal())
        preparing = prepared([spec], options, private)
        [spec] = stack.enter_context(portal.wrap_async_context_manager(preparing))
        if params:
            require_params(spec)
            spec = with_typed_params(
                replace(spec, params=params), portal.call(default_params, spec, options)
            )
        if spec.is_file and not sandbox:
            file_bot = FileBot(Path(spec.folder or "", spec.bot), spec.folder, spec.params)
            weakref.finalize(file_bot, stack.pop_all().close)
            return file_bot
        with naming_the_bot(argument):
            starting = portal.wrap_async_context_manager(piped_bot(spec.name, spec, options))
            bot = stack.enter_context(starting)
        return BlockingBot(argument, bot, portal, stack.pop_all())


class BlockingBot:
    def __init__(self, name: str, bot: AnsweringBot, portal: BlockingPortal, stack: ExitStack):
        self._name, self._bot, self._portal = name, bot, portal
        self.close = weakref.finalize(self, stack.close)
        """Ends the program. This also happens when nothing refers to the bot, and at exit."""

    def answer(self, view: View) -> Answer:
        with naming_the_bot(self._name):
            return self._portal.call(self._bot.answer, view)

    def act(self, view: View) -> Any:
        """The plan in its JSON form, with no deadline. Raises `PlanRejected` for a bad answer."""
        answer = self.answer(view)
        if answer.plan is None:
            raise malformed(answer.malformed[0])
        return answer.plan
