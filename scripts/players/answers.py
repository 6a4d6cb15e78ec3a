"""What any kind of bot gives for a tick: an answer, or an error that ends it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from fogline.engine import Plan, View
from fogline.engine.model.notes import read_notes
from fogline.engine.model.plan_validation import PlanRejected, plan_data
from fogline.scripts.common import Failure

if TYPE_CHECKING:  # A file bot's process loads no built-in bot.
    from fogline.scripts.bots import Bot

MOST_MALFORMED_PER_TICK = 100


class BotError(Failure):
    """A bot cannot be loaded, or has crashed. A bot file's own exception is the `__cause__`."""


@contextmanager
def naming_the_bot(name: str) -> Iterator[None]:
    """A running bot's errors have no subject, such as "exited early". This gives them one."""
    try:
        yield
    except Failure as failure:
        raise BotError(f"{name} {failure}") from None


class Answer(Struct, omit_defaults=True):
    tick: int
    plan: Any = None
    """Not yet validated. If it is None, the last of `malformed` was the bot's answer."""
    malformed: list[str] = []
    """Why a return value, or each of a stdio bot's stray lines, is no plan."""
    notes: Any = None
    """As the bot gave them, or as `read_notes` returns them."""


def ask(bot: "Bot", view: View) -> Answer:
    """With the plan as JSON data. Raises `BotError` if the bot crashes."""
    notes = None
    try:
        plan: Any = bot.act(view)
        if isinstance(plan, Plan):
            notes = read_notes(plan.notes) or None
        elif isinstance(plan, Mapping) and "notes" in plan:
            plan, notes = {k: v for k, v in plan.items() if k != "notes"}, read_notes(plan["notes"])
        return Answer(view.tick, plan_data(plan), notes=notes)
    except PlanRejected as rejection:
        return Answer(view.tick, None, [rejection.message], notes)
