"""The one way out: users name the hosts, so none of them may lead into the pool's own network."""

import socket
import time
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from datapool.errors import RemoteError
from datapool.settings import Network

CONNECT_SECONDS = 10

_IPV6_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Not public, though `is_global` says so of some or all of each.
_SPECIAL = [
    ip_network(network)
    for network in (
        "168.63.129.16/32",  # Azure's service for the machine that asks
        "192.0.0.0/24",  # protocol assignments
        "192.88.99.0/24",  # 6to4 relays
        "224.0.0.0/4",  # multicast
    )
]


def is_permitted(address: str, allowed: Sequence[Network], public_too: bool = True) -> bool:
    target = ip_address(address)
    if isinstance(target, IPv6Address) and (target.ipv4_mapped or target in _NAT64):
        target = IPv4Address(target.packed[-4:])
    return any(target in network for network in allowed) or (public_too and _is_public(target))


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    routed = address.version == 4 or address in _IPV6_UNICAST
    return routed and address.is_global and not any(address in network for network in _SPECIAL)


def connect(
    host: str, port: int, allowed: Sequence[Network], deadline: float, public_too: bool = True
) -> socket.socket:
    """The name is resolved once, so the address that is judged is the one that is connected to."""
    failure: Exception = RemoteError(
        f"{host} is not a public address. The pool's operator can allow its network."
        if public_too
        else f"Use https:// for {host}. Plain HTTP only goes to networks that the pool's operator allows."
    )
    for family, kind, protocol, _, address in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM):
        if is_permitted(str(address[0]), allowed, public_too):
            # A name can have any number of addresses that do not answer.
            if (seconds_left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            connection = socket.socket(family, kind, protocol)
            connection.settimeout(min(CONNECT_SECONDS, seconds_left))
            try:
                connection.connect(address)
                return connection
            except OSError as error:
                connection.close()
                failure = error
    raise failure
