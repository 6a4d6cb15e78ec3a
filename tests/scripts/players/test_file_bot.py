import sys

import pytest

from fogline.engine import Plan
from fogline.engine.rulesets import CLASSIC
from fogline.engine.views.fog import ViewBuilder
from fogline.engine.world_setup import WorldSetup
from fogline.scripts import BotError, load_bot

COUNTING = """
import tally
own = []

def act(view):
    from parts import late
    for calls in (own, tally.calls, late.calls):
        calls.append(view.tick)
    return tally.NAME, len(own), len(tally.calls), len(late.calls)
"""


@pytest.fixture
def view():
    world = WorldSetup(CLASSIC, "7").new_world(["red"])
    return ViewBuilder(world).view(world.players["red"])


def counting_bot(folder):
    (folder / "parts").mkdir(parents=True)
    (folder / "parts/late.py").write_text("calls = []")
    (folder / "tally.py").write_text(f"NAME, calls = {folder.name!r}, []")
    (folder / "bot.py").write_text(COUNTING)
    return folder / "bot.py"


def test_each_loaded_bot_has_its_own_variables_and_neighbours(tmp_path, view):
    old, new = counting_bot(tmp_path / "old"), counting_bot(tmp_path / "новый")
    first = load_bot(old)
    path_length = len(sys.path)
    second, third = load_bot(str(old)), load_bot(new)
    for calls in (1, 2):
        assert first.act(view) == second.act(view) == ("old", calls, calls, calls)
        assert third.act(view) == ("новый", calls, calls, calls)
    assert len(sys.path) == path_length


def test_a_built_in_bot_is_fresh_and_follows_its_seed(view):
    def plans(seed):
        return load_bot("random", seed).act(view)

    assert load_bot("champion") is not load_bot("champion")
    assert plans(1) == plans("1")
    assert any(plans(seed) != plans(1) for seed in range(2, 9))


def test_returning_nothing_is_an_empty_plan(tmp_path, view):
    (tmp_path / "bot.py").write_bytes(b"\xef\xbb\xbfdef act(view):\r\n    pass\r\n")
    assert load_bot(tmp_path / "bot.py").act(view) == Plan()


def test_errors_name_their_cause(tmp_path, view):
    file = tmp_path / "bot.py"
    with pytest.raises(BotError, match=r"neither a file nor a built-in bot .*champion"):
        load_bot(file)
    file.write_text("x = 1")
    with pytest.raises(BotError, match="has no function act"):
        load_bot(file)
    file.write_text("def act(view):\n    return 1 / 0")
    with pytest.raises(BotError, match=r"bot.py:2: ZeroDivisionError.*in tick 1") as caught:
        load_bot(file).act(view)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


ORDINARY = """
import argparse, multiprocessing, pickle, sys

argparse.ArgumentParser().parse_args()

class Weights:
    pass

def square(number):
    return number * number

def act(view):
    saved_by_the_script = b"c__main__\\nWeights\\n)\\x81."
    assert type(pickle.loads(saved_by_the_script)) is Weights
    assert type(pickle.loads(pickle.dumps(Weights()))) is Weights
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return sys.argv, pool.map_async(square, [2, 3]).get(30)
"""


@pytest.mark.parametrize("name", ["my-bot.py", "v1.2.py", "pytest.py"])
def test_a_bot_has_its_own_arguments_pickles_and_workers(tmp_path, view, name):
    (tmp_path / name).write_text(ORDINARY)
    outer = sys.argv, sys.modules["__main__"], sys.modules["pytest"]
    assert load_bot(tmp_path / name).act(view) == ([str(tmp_path / name)], [4, 9])
    assert (sys.argv, sys.modules["__main__"], sys.modules["pytest"]) == outer


def test_quitting_the_debugger_is_said_in_words(tmp_path, view):
    (tmp_path / "bot.py").write_text("import bdb\ndef act(view):\n    raise bdb.BdbQuit")
    with pytest.raises(BotError, match=r"bot.py:3: the debugger was quit"):
        load_bot(tmp_path / "bot.py").act(view)
