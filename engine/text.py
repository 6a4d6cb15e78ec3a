"""Showing other people's text safely, in error messages and terminals."""

import reprlib
import unicodedata

_QUOTER = reprlib.Repr()
_QUOTER.maxstring, _QUOTER.maxlevel = 60, 2
_JOINERS = "\u200c\u200d"
"""Part of the spelling in Persian and in Indic scripts."""


def quote(value: object) -> str:
    """Someone else's value, short and printable, for an error message."""
    return _QUOTER.repr(value)


def printable(text: str) -> str:
    """The text on one line, with control characters escaped so that it cannot steer a terminal."""
    return "".join(char if is_harmless(char) else repr(char)[1:-1] for char in text)


def is_harmless(char: str) -> bool:
    """False for control codes, line breaks, and marks that change the direction of text."""
    return char.isprintable() or char in _JOINERS or unicodedata.category(char) == "Zs"
