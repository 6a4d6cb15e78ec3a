import hashlib
import struct
import sys
import zipfile
from pathlib import Path

import pytest

from fogline.engine import Game
from fogline.scripts.common.runtime import Failure
from fogline.scripts.players.loading import load_bot
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.snapshots import building
from fogline.scripts.players.snapshots.taking import Sources
from fogline.scripts.players.specs import parse_bot_specs
from tests.hand_ins import WAITS, write, write_zip


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def snapshot(bot, *rivals, ours=(), is_sandboxed=True):
    specs = parse_bot_specs([str(bot), *rivals])
    return Sources(specs, list(map(Path, ours)), is_sandboxed).snapshot_of(specs[0])


@pytest.mark.parametrize(
    "names",
    [
        ["top/bot.py", "top/lib/é.py", "top/", "__MACOSX/top/._bot.py", "top/.DS_Store"],
        ["a\\b\\bot.py", "a\\b\\lib\\é.py", "a\\b\\", "README.txt"],
        ["./bot.py", "./lib/e\u0301.py", "lib/__pycache__/x.pyc", ".git/HEAD", "venv/pyvenv.cfg"],
    ],
)
def test_a_zip_as_people_make_it_is_the_same_bot_as_its_folder(names):
    write(Path("ada"), {"bot.py": "x", "lib/é.py": "x"})
    zipped = snapshot(write_zip(Path("ada.zip"), dict.fromkeys(names, "x")))
    assert (sorted(zipped.files), zipped.sha256()) == (
        ["bot.py", "lib/é.py"],
        snapshot("ada").sha256(),
    )


@pytest.mark.parametrize(("encoding", "name"), [("utf-8", "农夫.py"), ("cp437", "é.py")])
def test_a_zip_need_not_say_how_its_names_are_encoded(encoding, name):
    stand_in = "#" * len(name.encode(encoding))
    path = write_zip(Path("ada.zip"), {"bot.py": "", stand_in: ""})
    path.write_bytes(path.read_bytes().replace(stand_in.encode(), name.encode(encoding)))
    assert name in snapshot(path).files


@pytest.mark.parametrize(
    ("files", "links", "cause"),
    [
        ({"../up": ""}, {}, "path that leads out"),
        ({"a\\..\\..\\up": ""}, {}, "path that leads out"),
        ({"/root": ""}, {}, "path that leads out"),
        ({"C:\\root": ""}, {}, "path that leads out"),
        ({}, {"link": "/etc"}, "link that leads out"),
        ({}, {"a/link": "../../up"}, "link that leads out"),
        ({}, {"here": ".", "up": "here/../.."}, "link that leads out"),
        ({"link/file": ""}, {"link": "."}, "both as a folder and"),
        ({"x" * 300: ""}, {}, "too long"),
        ({str(number): "" for number in range(20_000)}, {}, "20,000 files"),
    ],
)
def test_a_zip_that_leads_out_or_is_past_a_limit_is_refused(files, links, cause):
    with pytest.raises(Failure, match=cause):
        snapshot(write_zip(Path("ada.zip"), {"bot.py": ""} | files, links))


def test_a_link_cannot_climb_out_through_another(tmp_path):
    links = {"a/b/top": "../..", "up": "a/b/top/../secret"}
    snapshot(write_zip(Path("ada.zip"), {"bot.py": ""}, links)).unpack(tmp_path / "out")
    assert (tmp_path / "out/files/up").resolve() == tmp_path / "out/files/a/b/secret"


@pytest.mark.parametrize(("size", "cause"), [(257 << 20, "256 MB"), (10, "Bad CRC")])
def test_a_zip_is_held_to_the_size_that_it_declares(size, cause):
    path = write_zip(Path("ada.zip"), {"bot.py": "x" * 99_999})
    path.write_bytes(path.read_bytes().replace(struct.pack("<I", 99_999), struct.pack("<I", size)))
    with pytest.raises(Failure, match=cause):
        snapshot(path)


def test_a_damaged_zip_and_one_that_unpacks_without_a_bound_are_refused():
    Path("cut.zip").write_bytes(write_zip(Path("ada.zip"), {"bot.py": WAITS}).read_bytes()[:40])
    with pytest.raises(Failure, match="not a zip that can be read"):
        snapshot("cut.zip")
    with zipfile.ZipFile("ada.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("bot.py", WAITS)
    with pytest.raises(Failure, match="Deflate"):
        snapshot("ada.zip")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (
            {"main.py": "", "bot.toml.txt": ""},
            "neither a bot.py nor a bot.toml; it has bot.toml.txt",
        ),
        ({"v1/bot.py": "", "v2/bot.py": ""}, "more than one bot, in v1/, v2/"),
        ({"bot.toml": 'build = "make"'}, "without `run`"),
        ({"bot.toml": 'rnu = "x"'}, "not 'rnu'"),
        ({"bot.toml": "run = node bot.js"}, "bot.toml: Invalid value .at line 1"),
        ({"bot.toml": "run = 1"}, "`run` must be a command in quotes"),
        ({"bot.toml": "run = ' '"}, "`run` is empty"),
        ({"bot.toml": "run = 'a \"b'"}, "quotation"),
    ],
)
def test_a_mistake_in_a_hand_in_is_named(files, cause):
    write(Path("ada"), files)
    with pytest.raises(Failure, match=cause):
        snapshot("ada")


@pytest.mark.parametrize("run", ['"./bot -v"', '"bot -v"', '"stdio:./bot -v"', '["./bot", "-v"]'])
def test_a_command_may_be_written_in_several_ways(run):
    write(Path("ada"), {"bot.toml": f"\ufeffrun = {run}\r\n", "bot": ""})
    assert snapshot("ada").start.bot == "stdio:./bot -v"


def test_a_compiled_program_gets_a_hint():
    Path("mine").write_bytes(b"\x7fELF")
    with pytest.raises(Failure, match=r"mine=stdio:\./mine"):
        snapshot("mine")


def test_only_a_trusted_bots_links_bring_in_other_files():
    write(Path(), {"ada/bot.py": "", "marks.txt": "secret"})
    Path("ada/marks").symlink_to("../marks.txt")
    Path("ada/.venv").symlink_to("..")
    assert (list(snapshot("ada").files), snapshot("ada").start.linked) == (["bot.py"], ())
    assert snapshot("ada", is_sandboxed=False).files["marks"] == b"secret"


def test_a_file_in_a_crowded_folder_takes_only_what_it_uses():
    source = "import helper\nfrom pack import x\nopen(f'net_{1}.npy'); {'huge', 'out', 'rival.py'}"
    used = {"mine.py": source, "helper.py": "open('a.json')", "pack/x.py": "", "net_1.npy": ""}
    used |= {"a.json": '{"more": "data/b.bin"}', "data/b.bin": ""}
    write(Path(), used | dict.fromkeys(["rival.py", "notes.txt", "out/seeds", "huge/x"], ""))
    with Path("huge/x").open("wb") as file:
        file.truncate(300 << 20)
    assert snapshot("mine.py", "rival.py", ours=["out"]).files.keys() == used.keys()


def test_a_file_in_a_folder_of_its_own_takes_all_but_a_servers_and_a_tournaments_files():
    others = ["fogline.db-wal", "fogline.admin-token", "cup/tournament.json", ".git/HEAD"]
    write(Path("ada"), dict.fromkeys(["bot.py", "notes.txt", *others], ""))
    assert sorted(snapshot("ada/bot.py").files) == ["bot.py", "notes.txt"]


def test_one_files_sha256_is_that_of_sha256sum():
    Path("mine.py").write_text(WAITS)
    assert snapshot("mine.py").sha256() == hashlib.sha256(WAITS.encode()).hexdigest()


def test_the_sandbox_refuses_a_home_folder_and_results_that_it_cannot_hide(tmp_path, monkeypatch):
    Path("mine.py").touch()
    with pytest.raises(Failure, match="cannot hide"):
        snapshot("mine.py", ours=[Path(sys.prefix, "lib/logs")])
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(Failure, match="a folder of its own"):
        snapshot("mine.py")


async def test_a_build_never_keeps_a_stale_program_and_leaves_its_source_alone():
    files = {"Makefile": "bot: source\n\tcp source bot", "source": "new", "bot": "stale"}
    write(Path("ada"), files | {"bot.toml": 'build = "make"\nrun = "./bot"'})
    built = await building.built("ada", snapshot("ada"), ProcessOptions())
    assert (built.files["bot"], snapshot("ada").files["bot"]) == (b"new", b"stale")


@pytest.mark.parametrize(
    ("build", "cause"),
    [("exit 3", "status 3"), ("sleep 60", "more than 0.5 s"), ("ln -s /etc x", "leads out")],
)
async def test_a_build_that_fails_says_why(build, cause, monkeypatch):
    if "sleep" in build:
        monkeypatch.setattr(building, "BUILD_SECONDS", 0.5)
    write(Path("ada"), {"bot.toml": f'build = "{build}"', "bot.py": ""})
    with pytest.raises(Failure, match=cause):
        await building.built("ada", snapshot("ada"), ProcessOptions())


@pytest.mark.parametrize("is_stdio", [False, True])
def test_load_bot_starts_a_zip_in_its_own_folder(is_stdio):
    files = {"bot.py": "import json\ndef act(view): return json.load(open('plan'))"}
    files |= {"bot.toml": "run = 'sh -c \"read line; cat plan; read line\"'"} if is_stdio else {}
    bot = load_bot(write_zip(Path("ada.zip"), files | {"plan": '{"unit_actions": {}}\n'}))
    assert bot.act(Game(["red"]).view("red")) == {"unit_actions": {}}


@pytest.mark.parametrize(
    "settings",
    [
        "run = './src/play'",
        r"run = 'sh src\play.sh'",
        "run =\xa0'sh\xa0src/play'",
        "build = 'cp src/play built'\nrun = 'built'",
    ],
)
def test_a_command_plays_as_its_author_meant_it(settings):
    script = "while read line; do\r\n echo {}\r\ndone\r\n"
    scripts = {"src/play": f"#!/bin/sh\r\n{script}", "src/play.sh": script}
    write(Path("ada"), {"bot.toml": settings, **scripts})
    assert load_bot("ada").act(Game(["red", "blue"]).view("red")) == {}


def test_a_command_that_needs_a_shell_is_told_so():
    write(Path("ada"), {"bot.toml": "run = 'cd src && node bot.js'"})
    with pytest.raises(Failure, match=r"sh -c 'cd src && node bot\.js'"):
        load_bot("ada")
