import csv

from fogline.scripts.ladder.ranking import print_ranking, ranking_as_csv


def ladder_of(name):
    counts = dict.fromkeys(["matches", "wins", "losses", "draws", "forfeits", "version"], 1)
    row = {
        "rank": 1,
        "name": name,
        "rating": -1.5,
        "uncertainty": 8.0,
        "ranked_as": -25.5,
        **counts,
    }
    ranking = [row | {"house": False, "online": True}]
    about = {"status": "running", "matches": 1, "url": "", "ranked_by": "cautious_rating"}
    return {"name": name, "ranking": ranking, "disqualified": [], **about}


def exported(name):
    [row] = csv.DictReader(ranking_as_csv(ladder_of(name), {}).decode().splitlines())
    return row


def test_a_name_stays_text_and_a_rating_a_number():
    assert (exported("007")["name"], exported("007")["rating"]) == ("'007", "-1.500")


def test_a_terminal_gets_no_markup_or_control_code(capsys):
    print_ranking(ladder_of("[red]\x1b[2J"))
    assert capsys.readouterr().out.count(r"[red]\x1b[2J") == 2


def test_the_table_says_what_its_order_goes_by(capsys):
    print_ranking(ladder_of("ada"))
    printed = capsys.readouterr().out
    assert printed.splitlines()[2].split()[:6] == ["1", "ada", "-25.5", "-1.5", "±", "8.0"]
    assert "the rating less three uncertainties" in printed


def test_an_entrant_that_never_played_has_no_rank_and_no_rating(capsys):
    ladder, figures = ladder_of("ada"), ["rank", "ranked_as", "rating", "uncertainty"]
    ladder["ranking"][0] |= {"matches": 0} | dict.fromkeys(figures)
    print_ranking(ladder)
    assert capsys.readouterr().out.splitlines()[2].split()[:4] == ["-", "ada", "-", "-"]
    [row] = csv.DictReader(ranking_as_csv(ladder, {}).decode().splitlines())
    assert [row[key] for key in figures] == [""] * 4
