"""The phases of a tick. Each takes a `TickContext`, and none asks for the ruleset's name."""
