import csv

import pytest

from fogline.scripts.ladder.ranking import print_ranking, ranking_as_csv


def ladder_of(name):
    counts = dict.fromkeys(["matches", "wins", "losses", "draws", "forfeits", "version"], 1)
    row = {"rank": 1, "name": name, "rating": -1.5, "uncertainty": 8.0, **counts}
    ranking = [row | {"house": False, "online": True}]
    return {"name": name, "status": "running", "matches": 1, "url": "", "ranking": ranking}


def exported(name):
    [row] = csv.DictReader(ranking_as_csv(ladder_of(name)).decode().splitlines())
    return row


def test_a_name_stays_text_and_a_rating_a_number():
    assert (exported("007")["name"], exported("007")["rating"]) == ("'007", "-1.500")


def test_a_terminal_gets_no_markup_or_control_code(capsys):
    print_ranking(ladder_of("[red]\x1b[2J"))
    assert capsys.readouterr().out.count(r"[red]\x1b[2J") == 2


@pytest.mark.parametrize(("matches", "rank"), [(0, "-"), (1, "1")])
def test_an_entrant_has_a_rank_once_it_has_played(capsys, matches, rank):
    ladder = ladder_of("ada")
    ladder["ranking"][0]["matches"] = matches
    print_ranking(ladder)
    assert capsys.readouterr().out.splitlines()[2].split()[:2] == [rank, "ada"]
