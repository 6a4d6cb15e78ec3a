import asyncio

from bench import sections


def test_a_large_match_is_compared_with_a_tenth_of_it_and_with_the_bare_server(monkeypatch):
    monkeypatch.setattr(sections, "run", asyncio.run)  # Leaves pytest's signal handlers alone.
    headings, *rows = sections.large_match(players=60, ticks=40, tick_seconds=0.03)
    whole, tenth, bare = (dict(zip(headings, row, strict=True)) for row in rows)
    cost, ratio = headings[-2:]
    assert [row["Players"] for row in (whole, tenth, bare)] == [60, 6, 60]
    assert (whole["Desyncs"], bare["Server"]) == (0, "Bare")
    assert (tenth[ratio], bare[ratio]) == (whole[cost] / tenth[cost], whole[cost] / bare[cost])
