"""The built-in bots. Like any player's, they see nothing but their own views."""

from collections.abc import Callable, Mapping
from typing import Protocol

from fogline.engine import Plan, View
from fogline.scripts.bots.master.bot import Master
from fogline.scripts.bots.simple import Idle, Random
from fogline.scripts.bots.strategies import Champion, Farmer, Raider
from fogline.scripts.bots.veteran.bot import Veteran

__all__ = ["BUILT_IN", "DEFAULT_BOT_SEED", "DEMO_LINEUP", "Bot"]


class Bot(Protocol):
    def act(self, view: View) -> Plan: ...


BUILT_IN: Mapping[str, Callable[[str], Bot]] = {
    "idle": lambda _seed: Idle(),
    "random": Random,
    "farmer": Farmer,
    "raider": Raider,
    "champion": Champion,
    "veteran": Veteran,
    "master": Master,
}
"""Bot factories by name. The seed is the bot's own: the match's would reveal the map."""

DEFAULT_BOT_SEED = "0"
DEMO_LINEUP = ("champion", "raider", "farmer", "champion")
HOUSE_BOTS = ("farmer", "raider", "champion")
"""A ladder's house bots, unless its organiser chooses others."""
