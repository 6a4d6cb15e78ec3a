import pytest

from bench.skill import Pairing, duel
from fogline.engine import Game
from tests.scripts.bots.test_veteran import play


@pytest.mark.parametrize("rival", ["veteran", "Vanguard rush"])
def test_it_beats(rival):
    assert duel(Pairing("contest", rival, 1, bot="master"), seed=1, seat=0, ticks=200).has_won


def test_it_earns_more_than_a_core_beside_a_resource_can():
    game = play(Game(["red", "blue"], "contest", 1, 100), red="master")
    assert game.view("red").scores.deposited > 100 / 2


def test_the_same_seed_plays_the_same_match():
    games = [Game(["red", "blue"], "contest", 2, 50) for _ in range(2)]
    first, second = (play(game, red="master", blue="master") for game in games)
    assert first.view("red") == second.view("red")


@pytest.mark.parametrize("bot", ["master", "veteran"])
def test_a_stand_off_over_the_beacon_ends(bot):
    game = play(Game(["red", "blue"], "contest", "snow0", 100), red=bot, blue=bot)
    assert game.standings[0].beacon_ticks > 0
