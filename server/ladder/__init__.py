"""Ladders: contests in which connected bots are matched, rated and ranked."""
