"""Keeping Fogline's own variables from bots: they hold tokens, and the database's password."""

import os


def without_secrets() -> dict[str, str]:
    """The environment for a bot's process."""
    return {name: value for name, value in os.environ.items() if not _is_secret(name)}


def forget_secrets() -> None:
    """Before a bot runs in this process."""
    for name in list(filter(_is_secret, os.environ)):
        del os.environ[name]


def _is_secret(name: str) -> bool:
    return name.startswith("FOGLINE_") or name == "PGPASSWORD"
