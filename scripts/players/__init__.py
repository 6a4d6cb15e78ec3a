"""Turning what a user names as a bot into a running one, and playing a seat with it."""
