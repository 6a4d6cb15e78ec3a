import csv

import pytest

from fogline.scripts.common.csv_table import as_csv

FORMULAS = ["=1+1", "+1", "-1", "@sum", " =1"]
NUMBERS = ["007", "1e5", "1.5", "1,000", "5%", "1.5E+3", "true"]
DATES = ["mar1", "3dec", "10pm", "1-2", "1/2", "12:30", "Mar-1", "1 March 2020"]


def cell_of(value):
    [row] = csv.DictReader(as_csv(["a", "b"], [[value, 1]]).decode().splitlines())
    return row["a"]


@pytest.mark.parametrize("name", FORMULAS + NUMBERS + DATES)
def test_a_name_that_a_spreadsheet_would_change_is_marked_as_text(name):
    assert cell_of(name) == f"'{name}"


@pytest.mark.parametrize("name", ["ada", "mark", "may", "2fast", "_x_", 'a,"b"', "农夫", "007.py"])
def test_other_names_are_left_alone(name):
    assert cell_of(name) == name


def test_numbers_stay_numbers_and_none_is_empty():
    assert [cell_of(value) for value in (-1.5, -7, None)] == ["-1.500", "-7", ""]
