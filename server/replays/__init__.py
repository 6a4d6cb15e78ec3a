"""Replay files, and showing a finished match again at any tick."""
