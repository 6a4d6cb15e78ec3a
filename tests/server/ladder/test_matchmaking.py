import heapq
import math
import random
from collections import Counter, defaultdict
from itertools import islice, pairwise
from statistics import correlation, mean

import pytest

from fogline.server.ladder.matchmaking import HOUSE_MATCHES, Candidate, Matchmaker
from fogline.server.ratings import Skill, after_match


class Day:
    """A ladder on a fake clock. Matches take 5 to 30 s, and the stronger side tends to win."""

    def __init__(self, seed, entrants, seats=2, at_once=8):
        self.random, self.at_once, self.now = random.Random(seed), at_once, 0
        self.matchmaker, self.running = Matchmaker(seats), []
        self.strength, self.online = {}, {}
        self.played, self.waits = defaultdict(list), defaultdict(list)
        # From 1,200 to 2,000 Elo: neighbours among 40 are 20 apart, which is a 53 % chance.
        for n in self.random.sample(range(entrants), entrants):
            self.join(f"bot{n}", 1200 + 800 * n / (entrants - 1))

    def join(self, name, strength, is_house=False):
        self.strength[name] = strength
        self.online[name] = Candidate(Skill(), 0, is_house, self.now)

    def play_until(self, is_done):
        while not is_done():
            self.now += 1
            assert self.now < 20_000
            while self.running and self.running[0][0] <= self.now:
                self._finish(heapq.heappop(self.running)[1])
            chosen = self.matchmaker.next_matches(self.online, self.now)
            for seating in list(islice(chosen, self.at_once - len(self.running))):
                self._start(seating)

    def play_matches_each(self, count):
        self.play_until(lambda: min(c.matches for c in self.online.values()) >= count)

    def _start(self, seating):
        self.matchmaker.note_match(seating)
        heapq.heappush(self.running, (self.now + self.random.uniform(5, 30), seating))
        for name in seating:
            self.waits[name].append(self.now - self.online[name].waiting_since)
            self.played[name].append(seating)
            self.online[name] = self.online[name]._replace(waiting_since=None)

    def _finish(self, seating):
        # Gumbel noise gives Elo's odds.
        noise = [-400 / math.log(10) * math.log(self.random.expovariate(1)) for _ in seating]
        form = [self.strength[name] + luck for name, luck in zip(seating, noise, strict=True)]
        places = [1 + sum(other > own for other in form) for own in form]
        skills = after_match([self.online[name].skill for name in seating], places)
        for name, skill in zip(seating, skills, strict=True):
            was = self.online[name]
            self.online[name] = Candidate(skill, was.matches + 1, was.is_house, self.now)

    def spearman(self):
        by_rating = sorted(self.online, key=lambda name: self.online[name].skill.cautious_rating)
        by_strength = sorted(self.online, key=self.strength.get)
        return correlation(range(len(by_rating)), [by_strength.index(n) for n in by_rating])


@pytest.mark.parametrize("seed", range(3))
def test_forty_entrants_are_ranked_by_strength_after_thirty_matches_each(seed):
    day = Day(seed, 40)
    day.play_until(lambda: mean(c.matches for c in day.online.values()) >= 30)
    assert day.spearman() >= 0.9
    assert min(c.matches for c in day.online.values()) >= 20
    assert max(max(waits) for waits in day.waits.values()) < 90
    for name, matches in day.played.items():
        assert abs(sum(1 if seating[0] == name else -1 for seating in matches)) <= 4
        assert not any(set(one) == set(following) for one, following in pairwise(matches))
    late = [seating for matches in day.played.values() for seating in matches[-10:]]
    gap = mean(abs(day.strength[one] - day.strength[other]) for one, other in late)
    assert gap < 220  # Random pairs are 280 apart.


@pytest.mark.parametrize("entrants", [2, 40, 200])
def test_a_newcomer_plays_within_a_minute_however_long_the_queue(entrants):
    day = Day(1, entrants)
    day.play_matches_each(2)
    day.join("newcomer", 1500)
    day.play_until(lambda: day.waits["newcomer"])
    assert day.waits["newcomer"][0] < 60


def test_an_entrant_that_nobody_would_choose_still_plays():
    day = Day(1, 9, at_once=2)
    day.strength["far_ahead"], day.online["far_ahead"] = 9000, Candidate(Skill(99, 1), 1, False, 0)
    day.play_matches_each(10)
    assert max(day.waits["far_ahead"]) < 90


def test_pairs_that_finish_together_are_mixed_although_there_is_room_for_all():
    day = Day(1, 6)
    day.play_matches_each(30)
    pairs = [pair for matches in day.played.values() for pair in pairwise(matches)]
    assert mean(set(one) == set(following) for one, following in pairs) < 0.3


def test_two_entrants_alone_never_wait():
    day = Day(1, 2)
    day.play_matches_each(10)
    assert max(day.waits["bot0"]) <= 1


def test_an_uncertain_rival_is_preferred():
    online = {
        "first": Candidate(Skill(25, 2), 50, False, 0),
        "known": Candidate(Skill(25, 2), 50, False, 1),
        "new_version": Candidate(Skill(25, 8), 50, False, 2),
    }
    assert list(Matchmaker(2).next_matches(online, 3)) == [["first", "new_version"]]


def test_four_seats_are_shared_evenly():
    day = Day(1, 9, seats=4)
    day.play_matches_each(20)
    for name, matches in day.played.items():
        seats = Counter(seating.index(name) for seating in matches)
        assert max(seats.values()) - min(seats[seat] for seat in range(4)) <= 4


def test_house_bots_rate_each_other_and_then_play_only_entrants():
    day = Day(1, 0)
    for name in ("farmer", "raider", "champion"):
        day.join(name, 1500, is_house=True)
    day.play_until(lambda: day.now > 2000)
    assert min(c.matches for c in day.online.values()) == HOUSE_MATCHES
    assert not day.running
    day.played.clear()
    day.join("ada", 1500)
    day.play_until(lambda: len(day.played["ada"]) == 9)
    assert len(day.played) == 4
    assert all("ada" in seating for matches in day.played.values() for seating in matches)


def asking(since, matches=0):
    return Candidate(Skill(), matches, False, since)


def test_nobody_waits_for_an_entrant_that_is_not_playing():
    matchmaker = Matchmaker(2)
    matchmaker.note_match(["ada", "lin"])
    pair = {"ada": asking(0, matches=1), "lin": asking(0, matches=1)}
    playing = asking(None, matches=1)
    assert not list(matchmaker.next_matches(pair | {"bob": playing}, 0))
    idle = playing._replace(is_expected=False)
    assert list(matchmaker.next_matches(pair | {"bob": idle}, 0)) == [["lin", "ada"]]


def test_newcomers_play_each_other_within_their_room_and_leave_the_rest_alone():
    online = {f"new{n}": asking(n) for n in range(100)}
    online |= {"ada": asking(500, matches=1), "lin": asking(500, matches=1)}
    chosen = list(Matchmaker(2).next_matches(online, 500, room_for_unproven=2))
    assert chosen == [["new0", "new1"], ["new2", "new3"], ["ada", "lin"]]


@pytest.mark.parametrize("cause", ["NO_SHOW", "LEFT", "HUNG"])
def test_each_absence_in_a_row_lengthens_the_wait_until_a_match_is_played(cause):
    def wait(rival):
        online = {"bob": asking(0, matches=1), rival: asking(0, matches=1)}
        return next(now for now in range(1000) if list(matchmaker.next_matches(online, now)))

    matchmaker, waits = Matchmaker(2), []
    for _ in range(5):
        matchmaker.note_forfeits({"bob": cause, "cyd": cause}, 0)
        waits.append((wait("cyd"), wait("ada")))
    assert waits == [(5, 10), (20, 40), (80, 160), (320, 640), (320, 640)]
    matchmaker.note_forfeits({"bob": None, "ada": None}, 0)
    assert wait("ada") == 0


def test_after_an_absence_a_lone_newcomer_waits_longer_for_another():
    matchmaker, online = Matchmaker(2), {"ada": asking(0, matches=1), "new": asking(0)}
    assert [bool(list(matchmaker.next_matches(online, now))) for now in (0, 1)] == [False, True]
    matchmaker.note_forfeits({"bob": "NO_SHOW"}, 0)
    assert [bool(list(matchmaker.next_matches(online, now))) for now in (9, 10)] == [False, True]
