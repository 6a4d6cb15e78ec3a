"""Drawing matches and results in a terminal."""
