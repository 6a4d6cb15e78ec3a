import pytest

from fogline.protocol.client.reconnecting import is_loopback


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "127.8.9.10", "[::1]"])
def test_loopback_addresses_are_recognised(host):
    assert is_loopback(f"ws://{host}:1/")


@pytest.mark.parametrize("host", ["127.example.org", "localhost.example.org", "192.0.2.1"])
def test_a_name_that_only_looks_like_loopback_is_not(host):
    assert not is_loopback(f"ws://{host}:1/")
