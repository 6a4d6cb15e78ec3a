"""The steps of a tick. Each takes the `Tick`, and none asks which ruleset it serves."""
