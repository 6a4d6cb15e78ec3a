from pathlib import Path

from fogline.scripts.players.folder_copy import fresh_copy


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_the_copy_lacks_only_our_folders_and_what_the_bot_wrote_is_kept(tmp_path):
    own = "bot.py", "fogline-weights.bin", "fogline-data/a", "state"
    write(tmp_path, *own, ".git/HEAD", "fogline-logs/old.log", "cup/tournament.json")
    output = tmp_path / "cup/match-0001/mine.output"
    with fresh_copy(tmp_path, output) as copy:
        assert files_in(copy) == set(own)
        (copy / "state").write_text("changed")
        write(copy, "notes/new")
        (copy / "link").symlink_to(tmp_path / "bot.py")
    assert files_in(output) == {"state", "notes/new"}
    assert (tmp_path / "state").read_text() == "state"


def test_it_needs_no_right_to_make_links(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr(Path, "symlink_to", refuse)
    write(tmp_path / "bot", ".venv/pyvenv.cfg")
    with fresh_copy(tmp_path / "bot", tmp_path / "logs/mine.output") as copy:
        assert files_in(copy) == {".venv/pyvenv.cfg"}
