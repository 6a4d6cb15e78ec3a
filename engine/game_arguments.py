"""Checking the arguments of a `Game`, which have the bounds of a match's settings."""

from collections import Counter
from collections.abc import Iterable

from fogline.engine.custom_rules import RulesSpec, rules_from
from fogline.engine.model.rules import Rules
from fogline.engine.terrain.terrain import LARGEST_RADIUS, BoundedMap
from fogline.engine.terrain.walled_map import WalledMap
from fogline.engine.text import quote
from fogline.engine.whole_numbers import as_whole
from fogline.engine.world_setup import WorldSetup

MOST_TICKS = 2**53
MOST_STARTING_UNITS = 200
LONGEST_SEED = 256
SMALLEST_RADIUS = 20
"""A smaller map may have no land as far from the Beacon as a Core must start."""


def checked_names(players: Iterable[str]) -> list[str]:
    if isinstance(players, str | set | frozenset) or not isinstance(players, Iterable):
        raise TypeError(f"`players` must be a list of names, not {quote(players)}")
    names = list(players)
    if not names:
        raise ValueError("a game needs at least one player")
    for name in names:
        if not (isinstance(name, str) and name and name.isprintable()):
            raise ValueError(f"a player's name must be printable text, not {quote(name)}")
    [(commonest, count)] = Counter(names).most_common(1)
    if count > 1:
        raise ValueError(f"two players are named {quote(commonest)}")
    return list(map(str, names))


def checked_setup(
    spec: RulesSpec, seed: int | str, ticks: int, starting_units: int, map_radius: int | None
) -> WorldSetup:
    rules = rules_from(spec)
    starting_units = _within("starting_units", starting_units, 1, MOST_STARTING_UNITS)
    if map_radius is not None:
        map_radius = _within("map_radius", map_radius, SMALLEST_RADIUS, LARGEST_RADIUS)
        check_map_is_bounded(rules)
    seed, last_tick = checked_seed(seed), last_tick_of(1, ticks)
    return WorldSetup(rules, seed, starting_units, map_radius=map_radius, last_tick=last_tick)


def check_map_is_bounded(rules: Rules) -> None:
    if isinstance(rules.map, WalledMap):
        walled = "is walled, and its size is `map.radius` in a rules file"
        raise ValueError(f"`map_radius` does not apply: the map of the {rules.name} rules {walled}")
    if not isinstance(rules.map, BoundedMap):
        cause = f"the {rules.name} rules have an endless one"
        raise ValueError(f"`map_radius` needs a bounded map, and {cause}")


def checked_seed(seed: int | str) -> str:
    text = str(as_whole(seed)) if isinstance(seed, str) or _is_whole(seed) else ""
    if not (1 <= len(text) <= LONGEST_SEED and text.isprintable()):
        allowed = f"a whole number, or printable text of 1 to {LONGEST_SEED} characters"
        raise ValueError(f"`seed` must be {allowed}, not {quote(seed)}")
    return text


def last_tick_of(first_tick: int, ticks: int) -> int | None:
    """None for 0 ticks, which is a game without end."""
    ticks = _within("ticks", ticks, 0, MOST_TICKS)
    return first_tick + ticks - 1 if ticks else None


def _within(name: str, value: int, least: int, most: int) -> int:
    if not (_is_whole(value) and least <= value <= most):
        allowed = f"a whole number from {least:,} to {most:,}"
        raise ValueError(f"`{name}` must be {allowed}, not {quote(value)}")
    return int(value)


def _is_whole(value: object) -> bool:
    return type(as_whole(value)) is int
