import pytest

from fogline.scripts.common.runtime import Failure
from fogline.scripts.ladder.roster_file import read_roster


@pytest.fixture
def read(tmp_path):
    def read(text, column=None, encoding="utf-8"):
        (tmp_path / "class.csv").write_bytes(text.encode(encoding))
        return read_roster(tmp_path / "class.csv", column)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        'Name,Login\n"Li, 李",li\n,007\n',
        "Name;Login\r\nLi, 李;li\r\n;007\r\n;\r\n",
        "Name\tLogin\t\rLi, 李\tli\t\r\t007",
        'sep=,\nSpring class,\n\nName, Login\n "Li, 李", li \n\n,007',
    ],
)
def test_a_list_is_read_however_it_was_saved(read, text, encoding):
    assert read(text, encoding=encoding) == [
        ("li", {"Name": "Li, 李", "Login": "li"}),
        ("007", {"Name": "", "Login": "007"}),
    ]


def test_a_bare_list_needs_no_heading_and_any_column_can_be_named(read):
    assert [login for login, _ in read("ada\nli")] == ["ada", "li"]
    assert read("Kennung,x,x\nada,1", "kennung") == [
        ("ada", {"Kennung": "ada", "x": "1", "x 3": ""})
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2", "give --column"),
        ("login,b\n,2", "line 2 has no login"),
        ("login\nada\n---", "line 3 has no login"),
        ("login\nada\nAda", "line 3 has 'Ada' a second time"),
        ("login,b\nada,2,3", "line 2 has more cells"),
        ("login,b", "lists nobody"),
    ],
)
def test_a_mistake_is_named(read, text, cause):
    with pytest.raises(Failure, match=cause):
        read(text)
