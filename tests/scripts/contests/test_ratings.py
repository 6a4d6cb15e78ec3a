from fogline.scripts.contests.ratings import Record, head_to_head, rate
from fogline.scripts.contests.series import PlayedMatch
from fogline.scripts.players.specs import parse_bot_specs

BOTS = parse_bot_specs(["idle", "farmer"])


def match(number, places, void=False):
    return PlayedMatch(number, "s", ["idle", "farmer"], None, 1, None, [], {}, places, [], void)


def test_the_order_in_which_matches_end_changes_nothing():
    matches = [match(1, [1, 2]), match(2, [2, 1]), match(3, [1, 1])]
    assert rate(BOTS, matches) == rate(BOTS, matches[::-1])


def test_a_void_match_counts_nowhere():
    played, void = [match(1, [2, 1])], [match(2, [1, 2], void=True)]
    assert rate(BOTS, played + void) == rate(BOTS, played)
    assert head_to_head(played + void) == {
        "idle": {"farmer": Record(losses=1)},
        "farmer": {"idle": Record(wins=1)},
    }
