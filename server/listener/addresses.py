"""Which address a request counts against."""

from collections.abc import Iterable
from ipaddress import IPv6Address, IPv6Network, ip_address

from uvicorn.middleware.proxy_headers import _TrustedHosts

_IPV6_SUBSCRIBER_BITS = 64


class ClientAddresses:
    def __init__(self, trusted_proxies: list[str] | str) -> None:
        self._proxies = _TrustedHosts(trusted_proxies)

    def of(self, peer: str, headers: Iterable[tuple[bytes, bytes]]) -> str:
        """`X-Forwarded-For` counts only from a trusted peer. An IPv6 /64 is one address."""
        chain = b",".join(value for name, value in headers if name == b"x-forwarded-for")
        host = peer
        if chain and peer in self._proxies:
            host, _ = self._proxies.get_trusted_client_address(chain.decode("latin-1"))
        try:
            address = ip_address(host)
        except ValueError:
            return peer
        if isinstance(address, IPv6Address):
            network = IPv6Network((int(address), _IPV6_SUBSCRIBER_BITS), strict=False)
            return str(address.ipv4_mapped or network)
        return host
