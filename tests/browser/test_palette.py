"""Distances are in OKLab, times 100, where about 2 is just noticeable."""

import math
from itertools import combinations, product

import pytest

# On linear RGB: Machado, Oliveira and Fernandes (2009), at full severity.
EYES = {
    "typical": [(1, 0, 0), (0, 1, 0), (0, 0, 1)],
    "protanopia": [(0.1523, 1.0526, -0.2049), (0.1145, 0.7863, 0.0992), (-0.0039, -0.0481, 1.052)],
    "deuteranopia": [(0.3673, 0.8606, -0.228), (0.2801, 0.6725, 0.0474), (-0.0118, 0.0429, 0.9689)],
    "tritanopia": [(1.2555, -0.0767, -0.1788), (-0.0784, 0.9308, 0.1476), (0.0047, 0.6914, 0.3039)],
}
TO_CONES = [(0.4122, 0.5363, 0.0514), (0.2119, 0.6807, 0.1074), (0.0883, 0.2817, 0.63)]
TO_OKLAB = [(0.2105, 0.7936, -0.0041), (1.978, -2.4286, 0.4506), (0.0259, 0.7828, -0.8087)]


def times(matrix, vector):
    return [sum(a * b for a, b in zip(row, vector, strict=True)) for row in matrix]


def seen(colour, eye):
    shares = [n / 255 for n in (bytes.fromhex(colour[1:]) if isinstance(colour, str) else colour)]
    linear = [n / 12.92 if n <= 0.04045 else ((n + 0.055) / 1.055) ** 2.4 for n in shares]
    simulated = [min(max(n, 0), 1) for n in times(EYES[eye], linear)]
    return times(TO_OKLAB, [math.cbrt(n) for n in times(TO_CONES, simulated)])


def closer_than(least, pairs):
    return [
        (eye, a, b)
        for (a, b), eye in product(pairs, EYES)
        if 100 * math.dist(seen(a, eye), seen(b, eye)) < least
    ]


@pytest.fixture(scope="module")
def colours(browser, site):
    with browser.new_page() as page:
        page.goto(site.server.url)
        return page.evaluate("""async () => {
            const {PLAYER_COLOURS, UNKNOWN_PLAYER_COLOUR} = await import("/static/palette.js");
            const {BASES} = await import("/static/board/ground.js");
            const {GOLD} = await import("/static/board/shapes.js");
            const unknown = UNKNOWN_PLAYER_COLOUR;
            return {players: PLAYER_COLOURS, unknown, grounds: BASES, gold: GOLD};
        }""")


def test_the_simulation_confuses_red_with_green():
    assert [eye for eye, *_ in closer_than(8, [("#c05030", "#708020")])] == ["deuteranopia"]


def test_all_players_look_different(colours):
    assert closer_than(7.5, combinations([*colours["players"], colours["unknown"]], 2)) == []


def test_the_first_four_are_far_from_each_other_and_from_the_beacon(colours):
    assert closer_than(15, combinations(colours["players"][:4], 2)) == []
    assert closer_than(10, product(colours["players"][:4], [colours["gold"]])) == []


def test_players_stand_out_from_the_ground(colours):
    assert closer_than(20, product(colours["players"], [colours["grounds"]["OPEN"]])) == []
    assert closer_than(7.5, product(colours["players"], colours["grounds"].values())) == []
