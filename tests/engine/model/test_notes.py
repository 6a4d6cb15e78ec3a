import copy

import numpy as np
import pytest

from fogline.engine import Game, Plan
from fogline.engine.model.notes import MOST_CELLS, MOST_NOTES, Note, read_notes


def test_notes_are_no_part_of_the_plan_but_go_with_a_copy():
    view, plan = Game(["red"]).view("red"), Plan()
    plan.note("why")
    plan.note(7, at=view.core)
    plan.note("here", at=np.array([1, 2]))
    plan.draw((3, 4))
    plan.draw(iter([(3, 4), (3, 5)]), "#0f0")
    assert (plan, plan.as_data()) == (Plan(), {})
    assert read_notes(copy.copy(plan).notes) == [
        Note("why"),
        Note("7", unit=view.core.id),
        Note("here", at=(1, 2)),
        Note(cells=[(3, 4)]),
        Note(cells=[(3, 4), (3, 5)], colour="#0f0"),
    ]


@pytest.mark.parametrize(
    "sent",
    [
        5,
        {"txet": "a"},
        {"at": [1]},
        {"cells": [1]},
        {"cells": [[0, 0]] * (MOST_CELLS + 1)},
        {"at": object()},
    ],
)
def test_a_mistake_becomes_a_note_and_costs_no_other(sent):
    mistake, other = read_notes([sent, "kept"])
    assert (mistake.text.startswith("A note was left out: "), other) == (True, Note("kept"))


def test_notes_are_limited_harmless_and_the_same_when_read_again():
    notes = read_notes([{"text": "\x1b[2J" + "x" * 999, "color": "url(x)"}] * 500)
    assert (len(notes), notes[-1]) == (MOST_NOTES, Note("401 more notes were left out."))
    assert notes[0] == Note(("\\x1b[2J" + "x" * 999)[:300])
    assert read_notes(notes) == notes
