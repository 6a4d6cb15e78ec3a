import pytest

from fogline.server.ratings import Skill, after_match, choose_groups


def test_a_draw_between_equals_moves_neither():
    assert [skill.rating for skill in after_match([Skill(), Skill()], [1, 1])] == [25, 25]


def test_a_draw_moves_the_stronger_down_and_the_weaker_up():
    stronger, weaker = after_match([Skill(30), Skill(20)], [1, 1])
    assert 20 < weaker.rating < stronger.rating < 30


@pytest.mark.parametrize("places", [(1, 1, 3), (1, 3, 1), (3, 1, 1)])
def test_a_shared_place_gives_the_same_rating_from_any_seat(places):
    last, second, first = sorted(skill.rating for skill in after_match([Skill()] * 3, places))
    assert first == pytest.approx(second)
    assert second > 25 > last


def test_close_ratings_meet_unless_they_have_met_often():
    skills = {"a": Skill(30, 2), "b": Skill(20, 2), "c": Skill(29, 2), "d": Skill(21, 2)}
    close = [("a", "c"), ("b", "d")]
    assert choose_groups(skills, [], 2, lambda _: True) == close
    assert choose_groups(skills, close * 9, 2, lambda _: True) == [("a", "d"), ("b", "c")]
