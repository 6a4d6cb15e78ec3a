from fogline.engine import Standing
from fogline.engine.model.standings import standings
from tests.boards import act, board, piece, plan, play, uid


def test_play_is_scored_by_beacon_cores_damage_and_deposits():
    red = [piece(1, "CORE", (0, 0), hp=1, shield=0), piece(2, "WORKER", (0, 0), cargo=2)]
    blue, green = [piece(3, "VANGUARD", (1, 0))], [piece(4, "WORKER", (9, 9))]
    world = board({"red": red, "blue": blue, "green": green}, beacon={"carrier_id": uid(4)})
    sweep = act("SWEEP", direction="LEFT")
    play(world, {"red": plan({2: act("DEPOSIT")}), "blue": plan({3: sweep})})
    play(world)
    assert standings(world) == [
        Standing(1, "green", 2, 0, 0, 0),
        Standing(2, "blue", 0, 1, 2, 0),
        Standing(3, "red", 0, 0, 0, 2),
    ]


def test_each_score_outranks_any_amount_of_the_next():
    scores = ["deposited", "damage", "cores_destroyed", "beacon_ticks"]
    world = board({score: [] for score in scores})
    for score, amount in zip(scores, [1000, 100, 10, 1], strict=True):
        setattr(world.players[score], score, amount)
    assert [row.name for row in standings(world)] == scores[::-1]


def test_equals_share_a_rank_in_the_order_of_joining():
    world = board({"last": [], "zed": [], "abe": []})
    world.players["zed"].damage = world.players["abe"].damage = 1
    table = standings(world)
    assert [(row.rank, row.name) for row in table] == [(1, "zed"), (1, "abe"), (3, "last")]
    assert standings(world, most=2) == table[:2]
