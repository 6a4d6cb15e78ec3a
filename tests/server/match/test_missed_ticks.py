"""Why a tick had no plan, from a match to its replay."""

from pathlib import Path

import pytest

from fogline.engine import Game
from fogline.server import MissedTick, Replay, ReplayError, save_replay
from tests.live import DUEL, running, step
from tests.replay_files import sealed, start


def reasons(path, name):
    return [why and why.reason for why in (moment.missed(name) for moment in Replay(path))]


async def test_a_hosted_match_records_rejections_lateness_and_absence(tmp_path):
    async with running() as live:
        settings = {"scenario": DUEL, "pacing": "lockstep", "tick_seconds": 1, "min_players": 1}
        match = await live.match("red", ticks=4, **settings)
        red = await match.play("red")
        bad = step("SIDEWAYS")
        for tick, plans in enumerate([[bad, {}], [bad, step("DOWN")], [], [{}]], 1):
            for plan in plans:
                await red.send("plan", tick=tick, **plan)
            if tick == 3:
                await red.send("plan", tick=2)
            await red.next("diff", "end")
        path = tmp_path / "match.fogline"
        path.write_bytes((await live.public.get(f"/api/matches/{match.id}/replay")).content)
    assert reasons(path, "red") == ["REJECTED", None, "LATE", None, None]
    assert reasons(path, "blue") == ["DISCONNECTED"] * 4 + [None]
    assert "INVALID_COMMAND" in next(iter(Replay(path))).missed("red").detail


def test_a_saved_game_has_its_refusals_and_the_reasons_given(tmp_path):
    game, path = Game(["red", "blue"]), tmp_path / "game.fogline"
    for plans in [{"red": [], "blue": {}}, {}, {"red": {}}]:
        game.step(plans)
    save_replay(game, path, missed={2: {"red": MissedTick("CRASHED", "错\x1b\udc80" + "x" * 999)}})
    assert reasons(path, "red") == ["REJECTED", "CRASHED", None, None]
    assert reasons(path, "blue") == [None, "UNKNOWN", "UNKNOWN", None]
    refused, crashed, *_ = (moment.missed("red") for moment in Replay(path))
    assert refused.detail == "MALFORMED: a plan must be a map, not []"
    assert crashed.detail == "错\\x1b\\udc80".ljust(299, "x") + "…"


def test_a_replay_from_before_reasons_were_recorded_has_none(tmp_path):
    path = tmp_path / "old.fogline"
    path.write_bytes(sealed(start([[0, 0]], tick=5), ["tick", [5, [], []]], keep_ticks=1))
    assert reasons(path, "p0") == ["UNKNOWN", None]


def test_the_fixture_keeps_its_reasons():
    path = Path(__file__).parents[2] / "fixtures" / "replay-1-missed-1.fogline"
    assert reasons(path, "red") == [None, "REJECTED", "LATE", "CRASHED", None]


@pytest.mark.parametrize(
    "missed",
    [["LATE", "", [1]], ["LATE", "", [-1]], ["LATE", "", [0, 0]], ["LATE", "x" * 301, [0]]],
)
def test_an_impossible_reason_is_refused(missed, tmp_path):
    path = tmp_path / "forged.fogline"
    path.write_bytes(sealed(start([[0, 0]]), ["tick", [1, [], [], [missed]]]))
    with pytest.raises(ReplayError, match="impossible reason"):
        Replay(path)
