import zlib

import pytest
from msgspec import to_builtins

from fogline.server import Replay, ReplayError
from fogline.server.match.records import CheckpointWriter, TickRecord
from fogline.server.match.settings import load_settings
from fogline.server.replays import format as file
from fogline.server.replays.sealer import Sealer
from tests.capped import linux_only, run_capped
from tests.replay_files import SETTINGS, pack, sealed, start

MIB = 2**20
CLAIMS = b"\xdd\x00\x40\x00\x00" * 500
"""Arrays inside each other, each claiming four million items."""


def start_of(rows):
    return ["start", [1, "1:0", zlib.compress(rows)]]


def late(*entries, cells=((0, 0),), **settings):
    """Starts after the first tick, where the seed proves nothing about the checkpoint."""
    return sealed(start(cells, tick=2), *entries, keep_ticks=1, **settings)


def tick(number, joins=(), plans=()):
    return ["tick", [number, joins, plans]]


def names(count):
    return [f"n{number}" for number in range(count)]


def costly_files():
    """What the refusal of each file must say."""
    return [
        ("damaged row", sealed(start_of(b"\x80" * 32 * MIB))),
        ("checkpoint expands to more", sealed(start_of(pack(pack(bytes(32 * MIB)))))),
        ("checkpoint holds more", sealed(start_of(pack(pack([{}] * 8 * MIB))))),
        ("checkpoint holds more", sealed(start_of(pack(b"\x80") * MIB))),
        ("checkpoint holds more", sealed(start_of(pack(CLAIMS)))),
        ("altered", sealed(start_of(pack(b"\x91" * 100_000 + b"\x90")))),
        ("entry expands to more", sealed(["checksum", "x" * 32 * MIB])),
        ("entry holds more", sealed(scenario={"players": {}, "plans": [{}] * 8 * MIB})),
        ("truncated", late(CLAIMS)),
        ("altered", late(b"\x91" * 100_000)),
        ("longer than its objects", late(tick(2, plans=[[0, 0, CLAIMS + bytes(4 * MIB)]]))),
        ("a plan twice", late(tick(2, plans=[[0, 0, b"\x90"]] * 100_000))),
        ("where tick 3 should be", late(pack(tick(2)) * 500_000)),
        ("more ticks than its match", late(*map(tick, range(2, 2000)))),
        ("name that is too long", late(tick(2, ["x" * MIB]))),
        ("late players bring more", late(tick(2, names(5000)), starting_units=200)),
        ("another checksum", sealed(start(*[[]] * 20_000), starting_units=200)),
        ("full cell", late(cells=[[0, 0]] * 30_000)),
        ("radius", sealed(start(rules="frontier", extra=[2**60]), rules="frontier")),
        (
            "spreads over more",
            sealed(
                start(
                    [[100 * x, 100 * y] for x in range(-40, 40) for y in range(-40, 40)],
                    rules="frontier",
                    extra=[8192],
                ),
                rules="frontier",
                scenario={"players": {}},
            ),
        ),
    ]


@linux_only
def test_a_small_file_is_refused_under_caps_on_memory_and_time(tmp_path):
    files = costly_files()
    paths = [tmp_path / f"{number}.fogline" for number in range(len(files))]
    for path, (_, data) in zip(paths, files, strict=True):
        path.write_bytes(data)
    program = """
import sys
from fogline.server import Replay, ReplayError
for path in sys.argv[1:]:
    try:
        print(sum(1 for _ in Replay(path)), "moments")
    except ReplayError as error:
        assert not isinstance(error.__cause__, MemoryError), path
        print(error)
"""
    for (cause, _), refusal in zip(files, run_capped(program, *paths), strict=True):
        assert cause in refusal


def test_a_trusted_file_has_no_limits(tmp_path):
    path = tmp_path / "match.fogline"
    path.write_bytes(late(tick(2, names(5000)), starting_units=200))
    with pytest.raises(ReplayError) as caught:
        Replay(path)
    assert caught.value.problem == "TOO_LARGE"
    assert len(next(iter(Replay(path, trusted=True))).players) == 5001


@pytest.mark.parametrize(("players", "ticks"), [(5000, 0), (1, 20_000)])
def test_a_match_of_many_players_or_many_ticks_opens(tmp_path, players, ticks):
    writer = CheckpointWriter(load_settings(SETTINGS).setup().new_world(names(players)))
    list(writer.steps())
    checkpoint = to_builtins(writer.checkpoint(), builtin_types=[bytes])
    path = tmp_path / "match.fogline"
    path.write_bytes(sealed(["start", checkpoint], *map(tick, range(1, ticks + 1)), ticks=0))
    assert [len(moment.players) for moment in Replay(path)] == [players] * (ticks + 1)


@pytest.mark.parametrize(
    "record",
    [TickRecord(1, names(5000), []), TickRecord(1, [], [(0, 0, bytes(20 * MIB))])],
    ids=["late players", "plans"],
)
def test_a_file_that_fogline_writes_is_large_enough_for_what_it_holds(tmp_path, record):
    settings, sealer = load_settings(SETTINGS | {"starting_units": 200}), Sealer()
    writer = CheckpointWriter(settings.setup().new_world(["red"]))
    list(writer.steps())
    entries = [
        file.Header(file.NAME, file.VERSION, "x", 1, settings),
        file.StartEntry(writer.checkpoint()),
        file.TickEntry(record),
        file.ResultEntry(None),
    ]
    path = tmp_path / "match.fogline"
    path.write_bytes(b"".join([*map(sealer.add, entries), sealer.finish()]))
    assert Replay(path).match_id == "x"
