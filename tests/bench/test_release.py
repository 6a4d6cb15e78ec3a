from functools import partial

from bench.release import in_turns


def test_sides_take_turns_first_and_only_costs_of_one_round_are_compared():
    costs, order = {"old": iter([10, 40, 20]), "new": iter([5, 10, 15])}, []

    def measure(side):
        order.append(side)
        return next(costs[side])

    row = in_turns(partial(measure, "old"), partial(measure, "new"), rounds=3)
    assert order == ["old", "new", "new", "old", "old", "new"]
    assert row == (20, 10, 0.5, "0.25 to 0.75")
