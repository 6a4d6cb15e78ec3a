"""Turns the noise fields of `landscape-1` into ground. Any change needs a new version."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import product

from fogline.engine.mapgen.ocean import FAR_INLAND
from fogline.engine.terrain.ground import code_of


class _Bands:
    """Cuts the values of a field, 0 to 255, at the given limits."""

    def __init__(self, *limits: int) -> None:
        self.count = len(limits) + 1
        self.of_value = bytes(bisect_right(limits, value) for value in range(256))


_FROM_OCEAN = _Bands(1, 2, FAR_INLAND)
_SEA, _SHORE, _LOWLAND, _INLAND = range(_FROM_OCEAN.count)
# Mountains follow the lines where the folding crosses its middle, and lakes lie far from them.
_FOLDING = _Bands(78, 86, 114, 122, 133, 141)
_BASIN, _BASIN_RIM, _FOOTHILLS, _CREST = 0, 1, (3, 5), 4
# A range has gaps where the uplift is weak.
_UPLIFT = _Bands(104, 128, 184)
_WEAK, _GENTLE, _STRONG, _HIGHLAND = range(_UPLIFT.count)
_RELIEFS = ("OCEAN", "COAST", "LAKE", "MARSH", "FLAT", "HILLS", "MOUNTAIN")

_WARMTH = _Bands(74, 98, 144, 174)
_MOISTURE = _Bands(100, 120, 140, 164, 178)
# A row per band of warmth, from the cold; a column per band of moisture, from the dry.
_CLIMATES = [
    row.split()
    for row in (
        "SNOW   SNOW      SNOW      SNOW             SNOW             SNOW",
        "TUNDRA TUNDRA    TUNDRA    TUNDRA+FOREST    TUNDRA+FOREST    TUNDRA+WETLANDS",
        "PLAINS GRASSLAND GRASSLAND GRASSLAND+FOREST GRASSLAND+FOREST GRASSLAND+WETLANDS",
        "PLAINS PLAINS    GRASSLAND PLAINS+FOREST    GRASSLAND+WETLANDS WETLANDS",
        "DESERT DESERT    PLAINS    GRASSLAND+JUNGLE GRASSLAND+JUNGLE WETLANDS+JUNGLE",
    )
]
_RELIEF = _Bands(*range(1, len(_RELIEFS)))


def ground_of(
    *, inland: bytes, folding: bytes, uplift: bytes, warmth: bytes, moisture: bytes
) -> bytes:
    relief = _look_up(
        _RELIEF_TABLE, [(_FROM_OCEAN, inland), (_FOLDING, folding), (_UPLIFT, uplift)]
    )
    return _look_up(_GROUND_TABLE, [(_RELIEF, relief), (_WARMTH, warmth), (_MOISTURE, moisture)])


def _look_up(table: bytes, fields: Iterable[tuple[_Bands, bytes]]) -> bytes:
    """Look up every cell's combination of bands in `table`.

    A cell's bands are the digits of its index in the table. Each index fits in a byte, so one
    big integer computes them all at once.
    """
    indexes = 0
    for bands, field in fields:
        indexes = indexes * bands.count + int.from_bytes(field.translate(bands.of_value))
    return indexes.to_bytes(len(field)).translate(table)


def _relief(inland: int, folding: int, uplift: int) -> str:
    if inland in (_SEA, _SHORE):
        return "OCEAN" if inland == _SEA else "COAST"
    if folding == _BASIN:
        return "LAKE" if inland == _INLAND else "MARSH"
    if folding == _BASIN_RIM:
        return "MARSH" if uplift <= _GENTLE else "FLAT"
    if folding == _CREST and uplift != _WEAK:
        return "MOUNTAIN" if uplift >= _STRONG and inland == _INLAND else "HILLS"
    is_raised = uplift >= (_STRONG if folding in _FOOTHILLS else _HIGHLAND)
    return "HILLS" if is_raised else "FLAT"


def _ground(relief: str, warmth: int, moisture: int) -> int:
    base, *features = _CLIMATES[warmth][moisture].split("+")
    if relief == "FLAT" or (relief == "MARSH" and base in ("SNOW", "TUNDRA", "DESERT")):
        return code_of(base, features)
    if relief == "HILLS":
        woods = [name for name in features if name != "WETLANDS"]
        return code_of("GRASSLAND" if base == "WETLANDS" else base, [*woods, "HILLS"])
    return code_of("WETLANDS" if relief == "MARSH" else relief)


_RELIEF_TABLE = bytes(
    _RELIEFS.index(_relief(*bands))
    for bands in product(range(_FROM_OCEAN.count), range(_FOLDING.count), range(_UPLIFT.count))
).ljust(256)
_GROUND_TABLE = bytes(
    _ground(*bands) for bands in product(_RELIEFS, range(_WARMTH.count), range(_MOISTURE.count))
).ljust(256)
