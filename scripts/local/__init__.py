"""Matches on this machine, between bots that the command starts and ends."""
