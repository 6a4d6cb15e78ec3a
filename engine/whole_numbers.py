"""Taking `1.0` and NumPy's integers for the whole numbers that they are."""

from numbers import Integral
from typing import Any

_LARGEST_EXACT_FLOAT = 2**53


def as_whole(value: Any) -> Any:
    """An `int` if the value is a whole number. Anything else, such as True, is left as it is."""
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < _LARGEST_EXACT_FLOAT else value
    return int(value) if isinstance(value, Integral) and not isinstance(value, bool) else value


def with_whole_numbers(data: Any) -> Any:
    """A copy of nested maps and lists, with `as_whole` applied to each value."""
    if type(data) in (int, str):
        return data
    if isinstance(data, dict):
        return {key: with_whole_numbers(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return list(map(with_whole_numbers, data))
    return as_whole(data)
