"""What a program in the sandbox can reach. Every file, secret and listener is the test's own."""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from fogline.scripts.common.runtime import Failure
from fogline.scripts.players.sandbox.bubblewrap import Sandbox, inherited_variables
from fogline.scripts.players.sandbox.layout import Layout
from fogline.scripts.players.specs import BotSpec

SMALL = Sandbox(memory_mb=64)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "农夫 v2").mkdir()
    return tmp_path / "农夫 v2"


def run(source, folder, sandbox=SMALL, main_file=None, **options):
    """The output of a Python program, and the limit that it was killed for."""
    with tempfile.TemporaryFile() as log:
        command = [sys.executable, "-uSc", source]
        with sandbox.wrap(command, Layout(folder, folder, main_file), **options) as wrapped:
            process = subprocess.Popen(
                wrapped.command,
                env=inherited_variables(),
                pass_fds=wrapped.pass_fds,
                stdout=log,
                stderr=log,
            )
            process.wait(30)
        log.seek(0)
        return log.read().decode().strip(), wrapped.monitor.exceeded


def readable(paths, folder, *arguments, **options):
    source = f"import os\nfor p in {list(map(str, paths))}:\n  if os.path.exists(p): print(p)"
    return run(source, folder, *arguments, **options)[0].splitlines()


def test_a_bot_changes_only_its_copy(folder):
    (folder / "weights").write_text("old")
    source = "open('weights', 'a').write('er'); open('new', 'w'); print(open('weights').read())"
    assert run(source, folder) == ("older", None)
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("weights", "old")]


def test_no_path_or_link_leads_out_of_the_folder(folder, tmp_path):
    (tmp_path / "secret").touch()
    (folder / "own").touch()
    (folder / "inner").symlink_to("own")
    (folder / "outer").symlink_to(tmp_path / "secret")
    (folder / "node_modules").symlink_to(tmp_path)
    paths = ["inner", "outer", "../secret", tmp_path / "secret", "node_modules/secret"]
    assert readable(paths, folder) == ["inner"]


def test_private_files_in_the_folder_are_left_out(folder):
    names = ["mine.py", "rival.py", "results.json", "fogline.db-wal", "fogline.admin-token"]
    for name in names:
        (folder / name).touch()
    sandbox = Sandbox(private_paths=tuple(folder / name for name in names[:3]))
    assert readable(names, folder, sandbox, main_file=folder / "mine.py") == ["mine.py"]


def test_dependencies_are_read_only(folder):
    (folder / "node_modules").mkdir()
    (folder / "node_modules/index.js").write_text("code")
    source = "print(open('node_modules/index.js').read()); open('node_modules/new', 'w')"
    output, _ = run(source, folder)
    assert output.startswith("code")
    assert "Read-only file system" in output


def test_a_bot_sees_neither_our_variables_nor_our_processes(folder, monkeypatch):
    monkeypatch.setenv("COURSE_PASSWORD", "made-up")
    source = """
import glob
print(sorted(glob.glob('/proc/[0-9]*')))
print(any(b'made-up' in open(path, 'rb').read() for path in glob.glob('/proc/[0-9]*/environ')))
"""
    assert run(source, folder)[0].splitlines() == ["['/proc/1', '/proc/2']", "False"]


@pytest.mark.parametrize("has_network", [False, True])
def test_loopback_is_reached_only_with_the_network(folder, has_network):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        source = f"import socket; print(socket.socket().connect_ex({listener.getsockname()}) == 0)"
        assert run(source, folder, has_network=has_network)[0] == str(has_network)


def test_memory_is_counted_over_all_processes(folder):
    source = "import os, time; os.fork(); os.fork(); held = b'x' * (25 << 20); time.sleep(20)"
    assert run(source, folder)[1] == "used more than 64 MB of memory"


def test_an_allocation_far_past_the_limit_fails_at_once(folder):
    assert run("bytes(200 << 20)", folder)[0].endswith("MemoryError")


def test_processes_are_limited(folder):
    source = "import os; os.system('for i in $(seq 70); do sleep 20 & done; wait')"
    assert run(source, folder)[1] == "ran more than 64 processes"


def test_no_process_outlives_the_bot(folder):
    marker = f"20.{os.getpid()}"
    run(f"import subprocess as s; s.Popen(['sleep', '{marker}'], start_new_session=True)", folder)
    assert not [p for p in psutil.process_iter(["cmdline"]) if marker in (p.info["cmdline"] or [])]


def test_a_home_folder_and_a_huge_one_are_refused(folder, monkeypatch):
    with (folder / "sparse").open("wb") as file:
        file.truncate(257 << 20)
    with pytest.raises(Failure, match="at most 256 MB"):
        run("", folder)
    monkeypatch.setenv("HOME", str(folder))
    with pytest.raises(Failure, match="a folder of its own"):
        SMALL.hiding([BotSpec("mine", "stdio:node bot.js", folder)])


def test_the_check_says_why_there_can_be_no_sandbox(tmp_path, monkeypatch):
    SMALL.check()
    with pytest.raises(Failure, match="cannot hide"):
        SMALL.hiding([], Path(sys.prefix, "lib/logs"))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Failure, match="no bwrap on PATH"):
        SMALL.check()
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: uid map: denied' >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    with pytest.raises(Failure, match="uid map: denied"):
        SMALL.check()
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(Failure, match="needs Linux"):
        SMALL.check()
