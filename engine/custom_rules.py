"""Rules as an organiser gives them: a shipped ruleset's name, or a mapping of values over one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import msgspec

from fogline.engine.model.rule_keys import RulesError, values_in, with_values
from fogline.engine.model.rules import Rules
from fogline.engine.rulesets import CLASSIC, REVISIONS, RULESETS, UnknownRules, rules_named
from fogline.engine.scenarios.schema import Scenario, ScenarioError
from fogline.engine.text import is_harmless, quote

RulesSpec = str | Mapping[str, Any]

_DEFAULT_NAME = "custom"
_LONGEST_NAME = 40


def rules_from(spec: RulesSpec) -> Rules:
    """Raises `UnknownRules` or `RulesError`."""
    if isinstance(spec, str):
        if spec.lower().endswith(".toml"):
            advice = "give its contents as a mapping, such as `tomllib.load` returns"
            raise RulesError(f"only the --rules flag reads a file like {quote(spec)}; {advice}")
        return rules_named(spec.lower())
    if not isinstance(spec, Mapping):
        raise RulesError(f"rules are a ruleset's name or a mapping of values, not {quote(spec)}")
    values = dict(spec)
    name, base = values.pop("name", _DEFAULT_NAME), values.pop("base", CLASSIC.name)
    if not (isinstance(base, str) and base.lower() in RULESETS):
        raise RulesError(f"`base` must be one of {', '.join(RULESETS)}, not {quote(base)}")
    _check_name(name)
    rules = with_values(RULESETS[base.lower()], values)
    if name.lower() in RULESETS:
        for shipped in REVISIONS:
            if replace(rules, name=name.lower(), revision=shipped.revision) == shipped:
                return shipped
        advice = "so rules that differ from it need a name of their own"
        raise RulesError(f"`name` {quote(name)} belongs to a shipped ruleset, {advice}")
    return replace(rules, name=name, revision=RULESETS[rules.base].revision)


def rules_of_scenario(scenario: Scenario) -> Rules:
    try:
        return rules_from(scenario.rules or CLASSIC.name)
    except (UnknownRules, RulesError) as error:
        raise ScenarioError(f"{error} - at `$.rules`") from None


def scenario_under(scenario: Scenario, spec: RulesSpec | None) -> Scenario:
    """The scenario with these rules as its own. Raises `ScenarioError` if it is for others.

    A scenario that is for a shipped ruleset may be played under custom rules over that ruleset.
    """
    if spec is None:
        return scenario
    rules, own = rules_from(spec), scenario.rules
    if isinstance(own, dict) and rules_of_scenario(scenario) != rules:
        raise ScenarioError(f"it has rules of its own, which differ from {quote(rules.name)}")
    if own and isinstance(own, str):
        fitting = [rules.name] if is_shipped(rules) else [rules.name.lower(), rules.base]
        if own.lower() not in fitting:
            raise ScenarioError(f"it is for the rules {quote(own)}, not {quote(rules.name)}")
    return msgspec.structs.replace(scenario, rules=rules_as_spec(rules))


def rules_as_spec(rules: Rules) -> str | dict[str, Any]:
    """The whole mapping, unless the name is enough: it means a ruleset's newest revision."""
    return rules.name if rules == RULESETS.get(rules.name) else rules_as_mapping(rules)


def rules_as_mapping(rules: Rules) -> dict[str, Any]:
    """With every value, so that `rules_from` gives the same rules whatever the base's are."""
    return {"name": rules.name, "base": rules.base, **values_in(rules, rules.base)}


def is_shipped(rules: Rules) -> bool:
    return rules.name in RULESETS and rules == rules_named(rules.name, rules.revision)


def restored_rules(data: Mapping[str, Any], revision: int | None) -> Rules:
    """Rules that were stored or sent whole. Their name may since have gone to a shipped ruleset."""
    values = dict(data)
    name, base = values.pop("name"), values.pop("base")
    _check_name(name)
    return replace(with_values(rules_named(base, revision), values), name=name)


def _check_name(name: object) -> None:
    is_text = isinstance(name, str) and name == name.strip() and all(map(is_harmless, name))
    if not (is_text and 1 <= len(str(name)) <= _LONGEST_NAME):
        allowed = f"printable text of 1 to {_LONGEST_NAME} characters, with no space at either end"
        raise RulesError(f"`name` must be {allowed}, not {quote(name)}")
