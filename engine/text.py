"""Showing other people's text safely, in error messages and terminals."""

import reprlib

_QUOTER = reprlib.Repr()
_QUOTER.maxstring, _QUOTER.maxlevel = 60, 2


def quote(value: object) -> str:
    """Someone else's value, short and printable, for an error message."""
    return _QUOTER.repr(value)


def printable(text: str) -> str:
    """The text on one line, with control characters escaped so that it cannot steer a terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
