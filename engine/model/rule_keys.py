"""The values of a ruleset that an organiser can set, and their bounds.

Stored matches are checked against these bounds too, so a bound may widen but never narrow.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from fogline.engine.geometry.chunks import MARGIN
from fogline.engine.model.rules import Rules
from fogline.engine.terrain.walled_map import WalledMap
from fogline.engine.text import quote
from fogline.engine.whole_numbers import as_whole

KeyPath = tuple[str, ...]
"""The way from a `Rules` to one of its values, such as ("kinds", "WORKER", "cost")."""


class RulesError(ValueError):
    """The message gives the key and the cause."""


@dataclass(frozen=True)
class Key:
    about: str
    choices: range | None = None
    """None for true or false."""
    bases: tuple[str, ...] = ("classic", "frontier", "modern")
    """The rulesets whose map or phases use the value."""
    zero_is_off: bool = False
    """If so, 0 is kept as None, so that rules without the option are stored and sent without it."""

    @property
    def allowed(self) -> str:
        if self.choices is None:
            return "true or false"
        off = " (off)" * self.zero_is_off
        return f"a whole number from {self.choices[0]:,}{off} to {self.choices[-1]:,}"

    def accepts(self, value: object) -> bool:
        if self.choices is None or isinstance(value, bool):
            return self.choices is None and isinstance(value, bool)
        return isinstance(value, int) and value in self.choices


def _span(least: int, most: int) -> range:
    return range(least, most + 1)


def _option(about: str, most: int) -> Key:
    return Key(about, _span(0, most), zero_is_off=True)


def _kind_keys() -> Iterator[tuple[str, Key]]:
    for kind in ("WORKER", "VANGUARD", "RANGER", "CORE"):
        yield f"kinds.{kind}.hp", Key("Hit points", _span(1, 1000))
        yield f"kinds.{kind}.sight", Key("How far it sees", _span(1, MARGIN))
        if kind != "CORE":
            yield f"kinds.{kind}.cost", Key("Its price", _span(1, 10_000))


_MODERN, _SQUARE_GRIDS = ("modern",), ("classic", "modern")
_KEYS = {
    "starting_resources": Key("The stock of a new Core", _span(0, 1_000_000)),
    "shield": Key("A Core's full shield", _span(0, 1000)),
    "beacon_shield": Key("The full shield of the Beacon's holder", _span(0, 1000)),
    "beacon_bonus": Key("The extra harvest of the Beacon's holder", _span(0, 10)),
    "migration_ticks": Key("How long a Core takes to move one cell", _span(2, 1000)),
    "respawn_ticks": Key("The wait for a new Core", _span(0, 1_000_000)),
    "shot_range": Key("How far a Ranger shoots", _span(1, 16)),
    "objects_block_shots": Key("Whether Units and Cores stop a shot"),
    "upkeep_tier_units": Key(
        "Upkeep rises with each this many Units", _span(1, 1_000_000), ("classic", "frontier")
    ),
    "movement_points": Key("What a Unit may spend on a tick's steps", _span(3, 8), ("frontier",)),
    "refill_ticks": Key("How often used-up resources are replaced", _span(1, 1_000_000), _MODERN),
    "zone_radius": Key("The Beacon scores only this near to the centre", _span(0, 64)),
    "beacon_return_distance": _option("This far outside the zone, a carrier is lost", 1000),
    "harvest_bonus_distance": _option("A harvest gives 1 more per this far from the Core", 1000),
    "basic_income_ticks": _option("A player too poor for a first Worker gets 1 this often", 1000),
    "respawn_at_start": Key("Whether a new Core stands at its start", None, _SQUARE_GRIDS),
    "map.radius": Key("A wall stands beyond this x and y", _span(8, 64), _SQUARE_GRIDS),
    "map.start_distance": Key("From the centre to each start", _span(5, 62), _SQUARE_GRIDS),
    "map.home_resources": Key("Resource cells near each start", _span(0, 8), _SQUARE_GRIDS),
    "density.obstacles": Key("In percent of the usual number", _span(0, 200), _SQUARE_GRIDS),
    "density.resources": Key("In percent of the usual number", _span(0, 1000)),
    "pricing.from_units": Key("Prices first rise at this many Units", _span(0, 1_000_000), _MODERN),
    "pricing.step_units": Key("They rise again with each this many", _span(1, 1000), _MODERN),
    "pricing.rise_percent": Key("The size of each rise", _span(0, 100), _MODERN),
    "storage.least": Key("What any Core holds; more is lost", _span(1, 1_000_000), _MODERN),
    "storage.per_unit": Key("What it holds per Unit, if that is more", _span(0, 10_000), _MODERN),
    **dict(_kind_keys()),
}
KEYS: dict[KeyPath, Key] = {tuple(dotted.split(".")): key for dotted, key in _KEYS.items()}
_TABLES = {path[:length] for path in KEYS for length in range(1, len(path))}


def with_values(rules: Rules, values: Mapping[str, Any]) -> Rules:
    """`rules` with the values of a nested mapping in place of its own. Raises `RulesError`."""
    for path, value in _leaves(values):
        key = KEYS[path]
        if rules.base not in key.bases:
            bases = " or ".join(key.bases)
            cause = f"applies only over {bases}, not {rules.base}"
            hint = ", whose size is the match's `map_radius`" if path[0] == "map" else ""
            raise RulesError(f"`{'.'.join(path)}` {cause}{hint}")
        if not key.accepts(value):
            raise RulesError(f"`{'.'.join(path)}` must be {key.allowed}, not {quote(value)}")
        if path[0] == "map" and not isinstance(rules.map, WalledMap):
            rules = replace(rules, map=WalledMap())
        rules = _with_value(rules, path, None if key.zero_is_off and not value else value)
    _check_map(rules)
    if rules.beacon_return_distance and rules.zone_radius is None:
        raise RulesError("`beacon_return_distance` needs a zone: set `zone_radius`")
    return rules


def _check_map(rules: Rules) -> None:
    if not isinstance(rules.map, WalledMap):
        if rules.respawn_at_start:
            raise RulesError("`respawn_at_start` needs a walled map: set `map.radius`")
    elif rules.map.start_distance > (furthest := rules.map.radius - 2):
        allowed = f"at most {furthest}, which is 2 less than `map.radius`"
        raise RulesError(f"`map.start_distance` must be {allowed}, not {rules.map.start_distance}")


def values_in(source: Rules | Mapping[str, Any], base: str) -> dict[str, Any]:
    """The values that can be set over `base`, nested as in a file, from rules or their data."""
    values: dict[str, Any] = {}
    for path, key in KEYS.items():
        if base in key.bases and (value := value_at(source, path)) is not None:
            table = values
            for name in path[:-1]:
                table = table.setdefault(name, {})
            table[path[-1]] = value
    return values


def value_at(source: Any, path: KeyPath) -> Any:
    """None if there is no such value."""
    for name in path:
        source = source.get(name) if isinstance(source, Mapping) else getattr(source, name, None)
    return source


def _with_value(holder: Any, path: KeyPath, value: object) -> Any:
    if not path:
        return value
    changed = {path[0]: _with_value(value_at(holder, path[:1]), path[1:], value)}
    return {**holder, **changed} if isinstance(holder, Mapping) else replace(holder, **changed)


def _leaves(table: Mapping[str, Any], parent: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    for name, value in table.items():
        path = (*parent, name)
        if path in KEYS:
            yield path, as_whole(value)
        elif path not in _TABLES:
            raise RulesError(_why_unknown(parent, str(name)[:60]))
        elif isinstance(value, Mapping):
            if path == ("map",) and not value:
                raise RulesError("`map` is empty: set `map.radius` for a wall, or leave it out")
            yield from _leaves(value, path)
        else:
            raise RulesError(f"`{'.'.join(path)}` must be a table, not {quote(value)}")


def _why_unknown(parent: KeyPath, name: str) -> str:
    unknown = f"there is no key {quote('.'.join((*parent, name)))}"
    known = [("name",), ("base",), *KEYS, *sorted(_TABLES)]
    if parent and (name,) in known:
        return f"{unknown}; put `{name}` at the top, before any [table]"
    if not parent and (homes := [".".join(path) for path in KEYS if path[-1] == name]):
        return f"{unknown}; did you mean `{homes[0]}`?"
    siblings = {path[-1].lower(): path[-1] for path in known if path[:-1] == parent}
    if close := get_close_matches(name.lower(), siblings, n=1):
        return f"{unknown}; did you mean `{siblings[close[0]]}`?"
    if parent:
        return f"{unknown}; choose from {', '.join(siblings.values())}"
    return f"{unknown}; `fogline rules NAME` lists them all"
