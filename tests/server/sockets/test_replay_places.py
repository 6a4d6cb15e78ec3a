from unittest.mock import Mock

from fogline.server.sockets.replay_places import ReplayPlaces


def full_of(address):
    places, sockets = ReplayPlaces(4), [Mock(account=address) for _ in range(4)]
    assert all(places.take(socket, now=0) for socket in sockets)
    return places, sockets


def test_an_idle_socket_makes_way_and_a_busy_one_does_not():
    places, sockets = full_of("a")
    assert not places.take(Mock(account="a"), now=1)
    for socket in sockets[:3]:
        places.note_request(socket, now=9)
    assert [places.take(Mock(account="a"), now=10) for _ in range(2)] == [True, False]
    assert [socket.close.called for socket in sockets] == [False, False, False, True]


def test_another_address_gets_up_to_half_of_the_places_at_once():
    places, _ = full_of("a")
    assert [places.take(Mock(account="b"), now=0) for _ in range(3)] == [True, True, False]
