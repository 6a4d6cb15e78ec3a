import re
from xml.etree import ElementTree

import pytest

from fogline.scripts.swarm.load_test import Load
from fogline.scripts.swarm.report_page import report_page
from tests.scripts.swarm.outcomes import outcome_of


def chart_of(ack_seconds):
    """The heights of the points of the longest acks, and of each label on the scale."""
    outcome = outcome_of(Load(1, len(ack_seconds), 1))
    for tick, seconds in enumerate(ack_seconds, 1):
        outcome.timings.ack_seconds[tick].append(seconds)
    (svg,) = re.findall("<svg.*?</svg>", report_page(outcome, [], None), re.DOTALL)
    chart = ElementTree.fromstring(svg)
    line = chart.find("path[@class='max']").get("d").partition("L")[2]
    heights = [float(number) for number in line.split()[1::2]]
    return heights, {t.text: float(t.get("y")) for t in chart.findall("text[@class='level']")}


def test_a_line_meets_the_scale_at_its_milliseconds():
    heights, scale = chart_of([0.01, 0.04, 0.02])
    assert heights == [scale["10"], scale["40"], scale["20"]]
    assert scale["40"] < scale["10"]


def test_a_long_run_is_drawn_with_few_points_and_keeps_its_one_stall():
    heights, scale = chart_of([0.001] * 2500 + [2] + [0.001] * 2500)
    assert len(heights) <= 200
    assert min(heights) == scale["2,000"]


@pytest.mark.parametrize("seconds", [0, 0.00001, 86400])
def test_a_single_tick_of_any_length_is_within_the_scale(seconds):
    (height,), scale = chart_of([seconds])
    assert min(scale.values()) <= height <= scale["0"]


def test_what_a_server_says_stays_text():
    outcome = outcome_of(Load(1, 1, 1), clients_lost={"<script>": 1})
    page = report_page(outcome, ["Failed: <script>"], None)
    assert (page.count("&lt;script&gt;"), page.count("<script")) == (2, 0)
