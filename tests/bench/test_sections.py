import asyncio

from bench import sections
from fogline.scripts.swarm.load_test import Load


def test_capacity_has_a_row_for_each_load(monkeypatch):
    monkeypatch.setattr(sections, "run", asyncio.run)  # Leaves pytest's signal handlers alone.
    headings, row = sections.capacity([Load(players=6, ticks=10, tick_seconds=0.03, matches=2)])
    found = dict(zip(headings, row, strict=True))
    assert (found["Players"], found["Matches"], found["Desyncs"]) == (6, 2, 0)
    assert found["Peak MB"] > 10
