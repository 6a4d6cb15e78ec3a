"""What a tournament stores besides its results, so that it can be resumed."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct

from fogline.engine.custom_rules import rules_as_spec, rules_from
from fogline.engine.rulesets import rules_named
from fogline.scripts.common.files import file_errors, text_of
from fogline.scripts.common.runtime import Failure
from fogline.scripts.contests.series import RESULTS_FILE, Pairing, PlayedMatch, Seeds, Series
from fogline.scripts.players.specs import BotSpec, labels_of, player_name
from fogline.server.match.roster import numbered

Stored = TypeVar("Stored")

PLAN_FILE = "tournament.json"
_LARGEST_BYTES = 2**30
_MAY_CHANGE = ("bots", "--copy", "--seeds", "--matches")


class PlannedBot(Struct):
    label: str
    version: str | None = None
    """What played its matches: a SHA-256, or a built-in bot's name. Older plans do not say."""


class TournamentPlan(Struct):
    """This is a stored format."""

    arguments: dict[str, Any]
    """By the name that the user knows."""
    seeds: Seeds
    pairings: list[Pairing] = []
    bots: dict[str, PlannedBot] = {}
    revision: int | None = None
    """Of its rules. None if it began when there was only the first."""
    version: Literal[1, 2] = 2


class _Results(Struct):
    matches: list[PlayedMatch]


def holds_tournament(folder: Path) -> bool:
    with suppress(Failure):
        return bool(read_stored(folder / PLAN_FILE, TournamentPlan))
    return False


def read_plan(folder: Path) -> TournamentPlan:
    if not (folder / PLAN_FILE).is_file():
        raise Failure(f"{folder} holds no tournament to resume: it has no {PLAN_FILE}")
    plan = read_stored(folder / PLAN_FILE, TournamentPlan)
    if plan.version == 1:
        plan.bots, plan.version = _bots_of_version_1(plan.arguments["bots"]), 2
    return plan


def _bots_of_version_1(arguments: Sequence[str]) -> dict[str, PlannedBot]:
    """It named each bot after its file, even a `bot.py`."""
    bots: dict[str, PlannedBot] = {}
    for argument, label in zip(arguments, labels_of(arguments), strict=True):
        named = re.match(r"([^\s=/\\:]+)=", argument)
        name = player_name((named[1] if named else Path(argument).stem).strip("_"))
        bots[numbered(name, bots)] = PlannedBot(label)
    return bots


def read_matches(folder: Path) -> list[PlayedMatch]:
    has_results = (folder / RESULTS_FILE).exists()
    return read_stored(folder / RESULTS_FILE, _Results).matches if has_results else []


def keep_stored_rules(plan: TournamentPlan, series: Series, arguments: dict[str, Any]) -> None:
    """The same name, or the same file over it, may since have come to mean a newer revision."""
    before, now = plan.arguments.get("--rules"), arguments.get("--rules")
    if isinstance(before, str) and before == now:
        series.rules = rules_named(before, plan.revision or 1)
    elif isinstance(before, dict) and isinstance(now, dict) and not plan.revision:
        is_same = all(now.get(key) == value for key, value in before.items())
        series.rules, arguments["--rules"] = rules_from(before), before if is_same else now
    if before:
        series.settings["rules"] = rules_as_spec(series.rules)


def check_same_contest(plan: TournamentPlan, arguments: Mapping[str, Any], folder: Path) -> None:
    """Refuse arguments under which the stored results would not count."""
    before, now = plan.arguments, msgspec.json.decode(msgspec.json.encode(arguments))
    changed = [
        key for key in before | now if key not in _MAY_CHANGE and before.get(key) != now.get(key)
    ]
    changed += ["--seeds, which may only grow"] * (now["--seeds"] < before["--seeds"])
    if now["--matches"] and now["--matches"] < (before["--matches"] or len(plan.pairings)):
        changed.append("--matches, which may only grow")
    if changed:
        raise Failure(
            f"the tournament in {folder} began with other values of: {', '.join(changed)}."
            f" They are in its {PLAN_FILE}"
        )


def with_lasting_names(specs: Sequence[BotSpec], plan: TournamentPlan | None) -> list[BotSpec]:
    """A bot keeps the name that it has played under. No name depends on the arguments' order."""
    left, names = dict(plan.bots if plan else {}), dict[int, str]()
    in_order = sorted(enumerate(specs), key=lambda entry: entry[1].label)
    for number, spec in in_order:
        if name := next((name for name, bot in left.items() if bot.label == spec.label), None):
            names[number] = name
            del left[name]
    scheduled = {name for pairing in plan.pairings for name in pairing.seats} if plan else set()
    if missing := ", ".join(bot.label for name, bot in left.items() if name in scheduled):
        raise Failure(f"the tournament also has {missing}; name every bot again to resume it")
    for number, spec in in_order:
        if number not in names:
            names[number] = numbered(spec.wanted_name, names.values())
    return [replace(spec, name=names[number]) for number, spec in enumerate(specs)]


def read_stored(path: Path, kind: type[Stored]) -> Stored:
    try:
        with file_errors(path):
            return msgspec.json.decode(text_of(path.read_bytes(), path, _LARGEST_BYTES), type=kind)
    except msgspec.DecodeError as error:
        raise Failure(f"{path} is damaged, or from a newer Fogline: {error}") from None
