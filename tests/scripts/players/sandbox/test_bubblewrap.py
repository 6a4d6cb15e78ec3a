"""What a program in the sandbox can reach. Every file, secret and listener is the test's own."""

import os
import subprocess
import sys
import tempfile

import psutil
import pytest

from fogline.scripts.common.runtime import Failure
from fogline.scripts.players.sandbox.bubblewrap import Sandbox, inherited_variables

SMALL = Sandbox(memory_mb=64)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "农夫 v2").mkdir()
    return tmp_path / "农夫 v2"


def run(source, folder, linked=()):
    """The output of a Python program, and the limit that it was killed for."""
    with tempfile.TemporaryFile() as log:
        command = [sys.executable, "-uSc", source]
        with SMALL.wrap(command, folder, linked) as wrapped:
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
    paths = ["inner", "outer", "../secret", str(tmp_path / "secret")]
    source = f"import os; print([path for path in {paths} if os.path.exists(path)])"
    assert run(source, folder)[0] == "['inner']"


def test_linked_dependencies_are_read_only(folder, tmp_path):
    (tmp_path / "node_modules").mkdir()
    (tmp_path / "node_modules/index.js").write_text("code")
    (folder / "node_modules").symlink_to(tmp_path / "node_modules")
    source = "print(open('node_modules/index.js').read()); open('node_modules/new', 'w')"
    output, _ = run(source, folder, [tmp_path / "node_modules"])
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


def test_a_bot_can_leave_neither_its_core_nor_its_session(folder):
    source = """
import os
os.sched_setaffinity(0, range(os.cpu_count()))
session = os.getsid(0)
os.setsid()
print(len(os.sched_getaffinity(0)), os.getsid(0) == session)
"""
    assert run(source, folder)[0] == "1 True"


def test_many_busy_processes_together_weigh_as_one(folder):
    source = """
import os
children = [os.fork() for _ in range(3)]
while (niceness := os.getpriority(os.PRIO_PROCESS, 0)) < 9: pass
if all(children): print("8 processes run at", niceness)
"""
    assert "8 processes run at 9" in run(source, folder)[0]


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


def test_the_check_says_why_there_can_be_no_sandbox(tmp_path, monkeypatch):
    SMALL.check()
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
