import pytest

from fogline.engine.text import printable


@pytest.mark.parametrize(
    "char", "\x1b\x07\r\n\x7f\x9b\u202e\u2066\u200f\u061c\u2028\ud800", ids=ord
)
def test_what_could_steer_a_terminal_is_escaped(char):
    shown = printable(f"a{char}b")
    assert shown.isascii()
    assert shown.isprintable()


@pytest.mark.parametrize("name", ["Zoë", "山田\u3000太郎", "می\u200cروم", "שרה", "र्\u200dया"])
def test_a_name_in_another_script_is_unchanged(name):
    assert printable(name) == name
