"""Keeping matches in a database."""
