from tests.boards import board, modern_board, piece, play

PLAYERS = {
    "red": [piece(1, "CORE", (0, 0)), piece(2, "WORKER", (0, 1))],
    "blue": [piece(3, "CORE", (2, 0)), piece(4, "WORKER", (2, 1))],
}


def test_a_modern_state_names_the_owners_of_cores_only_and_has_no_upkeep():
    state = play(modern_board(PLAYERS))["red"].as_state()
    assert [item.get("owner_username") for item in state["objects"]] == ["red", None, "blue", None]
    assert " ".join(state) == "status resources population champion_beacon objects events"


def test_a_classic_view_names_no_owner_and_has_no_capacity():
    view = play(board(PLAYERS))["red"]
    assert ({piece.owner for piece in view.objects}, view.capacity) == ({None}, None)


def test_price_and_capacity_follow_the_population():
    view = play(modern_board({"red": [piece(n, "WORKER", (n, 0)) for n in range(1, 26)]}))["red"]
    assert (view.price("WORKER"), view.capacity) == (8, 125)
