import pytest

from fogline.scripts.common.runtime import Failure
from fogline.scripts.swarm.capacity import CapacitySearch
from fogline.scripts.swarm.load_test import Load
from fogline.scripts.swarm.report import Thresholds
from tests.scripts.swarm.outcomes import outcome_of


def search_on(most_players, *, error=None, **overloaded):
    """A search on a server that overruns above `most_players`, or raises `error` there."""

    async def test(load):
        if load.players <= most_players:
            return outcome_of(load)
        if error:
            raise Failure(error)
        return outcome_of(load, tick_overruns=1, **overloaded)

    return CapacitySearch(test, Thresholds(max_overruns=0), say=print)


@pytest.mark.parametrize("first", [1, 100, 5000])
@pytest.mark.parametrize("most", [1, 7, 100, 3333])
async def test_the_answer_held_and_is_within_a_tenth(first, most):
    search = search_on(most)
    found = (await search.run(Load(first, 30, 1))).load.players
    assert most / 1.1 <= found <= most
    assert search.as_data()["capacity"] == found
    assert f"Capacity at a tick of 1 s: {found:,} player" in search.conclusion()
    tried = [trial.load.players for trial in search.trials]
    assert len(set(tried)) == len(tried) < 20


@pytest.mark.parametrize(("most", "answer"), [(30, "28 players in 7 matches"), (5, "4 players")])
async def test_matches_keep_their_size(most, answer):
    search = search_on(most)
    await search.run(Load(8, 30, 1, matches=2))
    assert {trial.load.players / trial.load.matches for trial in search.trials} == {4}
    assert search.conclusion().endswith(f": {answer}.")


async def test_if_nothing_holds_the_smallest_load_is_reported():
    search = search_on(0)
    assert (await search.run(Load(10, 30, 0.5))).load.players == 1
    assert search.conclusion() == "No load held at a tick of 0.5 s."
    assert search.as_data()["capacity"] == 0


async def test_the_limit_of_the_swarm_is_not_called_the_servers():
    search = search_on(8, swarm_was_bottleneck=True)
    await search.run(Load(8, 30, 1))
    assert "at least 8 players, beyond which the swarm itself" in search.conclusion()


async def test_a_test_that_breaks_off_bounds_the_search_and_is_named():
    search = search_on(8, error="too many files")
    await search.run(Load(8, 30, 1))
    assert "at least 8 players. The test of 9 players broke off: too many" in search.conclusion()


async def test_an_error_in_the_first_test_ends_the_search():
    with pytest.raises(Failure, match="wrong token"):
        await search_on(0, error="wrong token").run(Load(8, 30, 1))
