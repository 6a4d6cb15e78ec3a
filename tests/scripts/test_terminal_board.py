from dataclasses import replace

from fogline.engine.rulesets import CLASSIC
from fogline.scripts.terminal.board import board, legend
from fogline.scripts.terminal.tables import Palette


def test_the_zone_is_marked_without_colour_and_only_where_there_is_one():
    def lines(rules):
        drawn = board(rules, ((-1, -1), (1, 1)), lambda _: (".", ""), [], (0, 0), Palette())
        return drawn.plain.splitlines()

    zoned = replace(CLASSIC, zone_radius=1)
    assert lines(zoned) == [". .:. ", ".:*:.:", ". .:. "]
    assert lines(CLASSIC) == [". . . ", ". * . ", ". . . "]
    assert ["zone" in legend(rules).plain for rules in (zoned, CLASSIC)] == [True, False]
