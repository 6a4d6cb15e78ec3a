import sys

from fogline.scripts.common.programs import find_program, join_command, split_command


def test_windows_keeps_backslashes_and_gets_its_own_quotes(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    typed = r'.venv\Scripts\python.exe "C:\My bots\bot.py" #1'
    assert split_command(typed) == [r".venv\Scripts\python.exe", r"C:\My bots\bot.py", "#1"]
    assert join_command(split_command(typed)) == typed


def test_a_relative_program_is_found_in_the_bots_folder_and_a_link_stays_one(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python").symlink_to(sys.executable)
    assert find_program("bin/python", tmp_path) == str(tmp_path / "bin/python")
    assert find_program("no-such-program", tmp_path) is None
