import gzip
import zlib
from asyncio import sleep
from collections import Counter
from hashlib import sha256
from random import Random

import msgpack
import pytest

from fogline.engine.model.plans import Plan
from fogline.engine.model.serialization import checksum_of
from fogline.server import Replay, ReplayError
from fogline.server.errors import ApiError
from tests.boards import act, crowded_scenario, plan, random_plans, uid
from tests.simulation import Simulation, simulated


@simulated
async def record(**settings):
    """A crowded match with a late joiner: its file, its clients, and the plans that they sent."""
    rng, sim, sent = Random(3), await Simulation(checkpoint_ticks=3).boot(), {}
    board = crowded_scenario(rng)
    await sim.create(*board["players"], scenario=board, ticks=8, **settings)
    clients = {name: sim.connect(name) for name in board["players"]}
    await sleep(0.5)
    for tick in range(1, 9):
        if tick == 3:
            await sim.register("late")
            clients["late"] = sim.connect("late")
        sent[tick] = random_plans(rng, sim.match.world)
        for name, orders in sent[tick].items():
            clients[name].submit(orders)
        await sleep(1)
    return await sim.replay(), clients, sent


@pytest.fixture(scope="module")
def recorded():
    return record()


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "match.fogline").write_bytes(data)
        return Replay(tmp_path / "match.fogline")

    return read


@pytest.fixture
def problem_with(read):
    def problem_with(data):
        try:
            for moment in read(data):
                assert len(moment.standings) <= len(moment.players)
                assert moment.view(moment.players[0]).tick == moment.tick
        except ReplayError as error:
            return error.problem
        return None

    return problem_with


def values_in(data):
    """Without the seal."""
    unpacker = msgpack.Unpacker()
    unpacker.feed(gzip.decompress(data))
    return list(unpacker)[:-1]


def sealed(values, digest_of=None):
    body, signed = (b"".join(map(msgpack.packb, some)) for some in (values, digest_of or values))
    return gzip.compress(body + msgpack.packb(["seal", sha256(signed).digest()]), 1)


def test_a_replay_gives_every_view_and_plan_as_it_was_live(recorded, read):
    data, clients, sent = recorded
    replay, views = read(data), {name: {} for name in clients}
    for moment in replay:
        for name in moment.players if moment.tick in sent else ():
            views[name][moment.tick] = moment.view(name)
            orders = {key: part for key, part in sent[moment.tick].get(name, {}).items() if part}
            assert moment.plan(name).as_data() == orders
    assert views == {name: client.views for name, client in clients.items()}
    assert (moment.tick, moment.standings) == (9, replay.result.standings)
    assert replay.result.checksum == clients["red"].heard("end")[0]["checksum"]


def test_a_moment_refuses_a_stranger_and_a_view_that_has_passed(recorded, read):
    first, *_, last = read(recorded[0])
    with pytest.raises(KeyError, match="no player 'nobody'"):
        last.plan("nobody")
    with pytest.raises(RuntimeError, match="moved on from tick 1"):
        first.view("red")


def test_with_keep_ticks_a_replay_starts_at_a_checkpoint(read):
    data, clients, _ = record(keep_ticks=2)
    views = {moment.tick: moment.view("red") for moment in read(data)}
    assert list(views) == [4, 5, 6, 7, 8, 9]
    assert views[4] == clients["red"].views[4]


@simulated
async def test_a_running_matchs_replay_has_each_sources_plan_and_no_result(read):
    sim = await Simulation().boot()
    red, blue = await sim.duel()
    red.submit(plan({2: act("MOVE", direction="UP")}))
    sim.connect("red", "MANUAL").submit(plan({2: act("WAIT")}))
    await sleep(1.5)
    replay = read(await sim.replay())
    first, _ = replay
    orders = [first.plan("red", source).unit_actions[uid(2)] for source in ("AGENT", None)]
    assert [action.type for action in orders] == ["MOVE", "WAIT"]
    assert (first.plan("blue"), replay.result, blue.tick) == (Plan(), None, 2)


@pytest.mark.parametrize("reason", ["STOPPED", "ERROR"])
@simulated
async def test_a_match_that_ended_early_replays_the_ticks_that_it_resolved(read, reason):
    sim = await Simulation().boot()
    await sim.duel()
    await sleep(2.5)
    if reason == "STOPPED":
        await sim.runner.stop()
    else:
        sim.match.resolve = lambda record: 1 / 0
    await sleep(1)
    replay = read(await sim.replay())
    assert ([moment.tick for moment in replay], replay.result.reason) == ([1, 2, 3], reason)


@simulated
async def test_a_lobby_has_no_replay():
    sim = await Simulation().boot()
    await sim.create("red")
    with pytest.raises(ApiError, match="has not begun"):
        await sim.replay()


def test_a_file_cut_anywhere_is_truncated(recorded, problem_with):
    data = recorded[0]
    lengths = [*range(20), *range(20, len(data), 97), *range(len(data) - 12, len(data))]
    assert {problem_with(data[:length]) for length in lengths} == {"TRUNCATED"}


@pytest.mark.parametrize(
    "data", [b"hello", gzip.compress(b"hello", mtime=0), gzip.compress(b"\xc1", mtime=0)]
)
def test_another_kind_of_file_is_not_a_replay(problem_with, data):
    assert problem_with(data) == "NOT_A_REPLAY"


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ReplayError, match=r"gone\.fogline cannot be read"):
        Replay(tmp_path / "gone.fogline")


@pytest.mark.parametrize("field", ["version", "revision"])
def test_a_newer_file_says_so(recorded, read, field):
    values = values_in(recorded[0])
    values[0][field] = 99
    with pytest.raises(ReplayError, match=r"newer replay.* 99") as caught:
        read(sealed(values))
    assert caught.value.problem == "NEWER"


def test_a_file_with_a_later_setting_is_newer(recorded, read):
    values = values_in(recorded[0])
    values[0]["settings"]["teams"] = 2
    with pytest.raises(ReplayError, match=r"teams.* needs a newer Fogline") as caught:
        read(sealed(values))
    assert caught.value.problem == "NEWER"


FORGERIES = {
    "plans dropped": lambda values: values[2][1][2].clear(),
    "tick dropped": lambda values: values.pop(3),
    "start dropped": lambda values: values.pop(1),
    "joined twice": lambda values: values[2][1][1].append("red"),
    "seed": lambda values: values[0]["settings"].update(seed="other"),
    "standings": lambda values: values[-1][1]["standings"].reverse(),
    "length": lambda values: values[-1][1].update(ticks=7),
    "reason": lambda values: values[-1][1].update(reason="STOPPED"),
    "checksum dropped": lambda values: values[-1][1].pop("checksum"),
    "second result": lambda values: values.append(["trailer", values[-1][1] | {"standings": []}]),
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_an_altered_file_says_so_even_with_a_new_seal(recorded, problem_with, forgery):
    original, values = values_in(recorded[0]), values_in(recorded[0])
    FORGERIES[forgery](values)
    files = sealed(original), sealed(values, digest_of=original), sealed(values)
    assert list(map(problem_with, files)) == [None, "ALTERED", "ALTERED"]


ODD_VALUES = [None, True, -1, 0, 2**63 - 1, 2**64 - 1, 1.5, "", "red", b"", [], [[]], {}]


def mutated(rng, value):
    """With one part replaced, looking inside packed values too."""
    if isinstance(value, list | dict) and value and rng.random() < 0.9:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = mutated(rng, value[key])
        return value
    if isinstance(value, bytes) and value and 0x90 <= value[0] <= 0x9F:
        return msgpack.packb(mutated(rng, msgpack.unpackb(value)))
    return rng.choice(ODD_VALUES)


def with_mutated_start(rng, values):
    """The checkpoint gets a fitting checksum, so its contents reach the engine."""
    unpacker = msgpack.Unpacker()
    unpacker.feed(zlib.decompress(values[1][1][2]))
    rows = list(unpacker)
    number = rng.randrange(len(rows))
    rows[number] = msgpack.packb(mutated(rng, msgpack.unpackb(rows[number])))
    packed = zlib.compress(b"".join(map(msgpack.packb, rows)))
    values[1][1][1:] = checksum_of(rows[: len(rows) // 2 + 1]), packed
    return values


def test_whatever_a_file_holds_only_a_replay_error_comes_out(recorded, problem_with):
    rng, data, pruned, problems = Random(0), recorded[0], record(keep_ticks=2)[0], Counter()
    for _ in range(100):
        damaged, values = bytearray(data), values_in(data)
        damaged[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
        number = rng.randrange(len(values))
        values[number] = mutated(rng, values[number])
        files = damaged, sealed(values), sealed(with_mutated_start(rng, values_in(pruned)))
        problems.update(map(problem_with, files))
    assert problems["ALTERED"] > 200
