import httpx
import pytest

from fogline.server import serve
from fogline.server.listener.addresses import ClientAddresses


@pytest.mark.parametrize(
    ("peer", "forwarded", "address"),
    [
        ("192.0.2.1", ["192.0.2.2"], "192.0.2.1"),
        ("127.0.0.1", ["192.0.2.2"], "192.0.2.2"),
        ("127.0.0.1", ["192.0.2.9, 192.0.2.2", "10.0.0.5"], "192.0.2.2"),
        ("127.0.0.1", ["nonsense"], "127.0.0.1"),
        ("2001:db8::1:2", [], "2001:db8::/64"),
        ("::ffff:192.0.2.1", [], "192.0.2.1"),
    ],
)
def test_only_trusted_proxies_can_name_the_client(peer, forwarded, address):
    headers = [(b"x-forwarded-for", value.encode()) for value in forwarded]
    assert ClientAddresses("127.0.0.1,10.0.0.0/8").of(peer, headers) == address


async def test_a_request_through_a_proxy_is_answered():
    async with serve() as server, httpx.AsyncClient(trust_env=False) as client:
        answer = await client.get(f"{server.url}/healthz", headers={"X-Forwarded-For": "192.0.2.2"})
    assert answer.json()["status"] == "ok"
