"""Addresses are only judged here. Connections go to no servers but those that a test starts."""

import io
from ipaddress import ip_network

import pytest

from datapool.errors import PoolError, RemoteError
from datapool.outbound.guard import is_permitted
from datapool.outbound.transfers import fetch
from datapool.settings import load_settings

NOT_PUBLIC = """
    0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.9.9.9 168.63.129.16 169.254.169.254 172.16.0.1 192.0.0.192
    192.168.1.1 198.18.0.1 203.0.113.5 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 ::7f00:1 ::ffff:127.0.0.1 ::ffff:100.64.0.1 64:ff9b::a00:1 64:ff9b:1::1 2001::1 2001:db8::1
    2002:7f00:1:: 3fff::1 fc00::1 fd00:ec2::254 fe80::1%eth0 fec0::1 ff0e::1
"""


def test_only_public_addresses_are_permitted():
    assert [address for address in NOT_PUBLIC.split() if is_permitted(address, [])] == []
    for address in ("93.184.216.34", "2a00:1450::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"):
        assert is_permitted(address, []), address
        assert not is_permitted(address, [], public_too=False)


def test_the_operator_allows_networks_and_no_more():
    allowed = [ip_network("10.1.0.0/16"), ip_network("fd00::/64")]
    assert all(is_permitted(address, allowed) for address in ("10.1.2.3", "::ffff:10.1.2.3", "fd00::1"))
    assert not any(is_permitted(address, allowed) for address in ("10.2.0.1", "127.0.0.1", "fd01::1"))


def test_the_setting_is_read_or_refused(monkeypatch):
    monkeypatch.setenv("DATAPOOL_ALLOWED_NETWORKS", "10.1.0.0/16, ::1")
    assert load_settings().networks == [ip_network("10.1.0.0/16"), ip_network("::1/128")]
    monkeypatch.setenv("DATAPOOL_ALLOWED_NETWORKS", "intranet")
    with pytest.raises(PoolError, match=r"'intranet'.*DATAPOOL_ALLOWED_NETWORKS"):
        load_settings()


@pytest.mark.parametrize("scheme", ["ftp", "ftps", "sftp", "https"])
def test_loopback_is_refused_by_default_however_it_is_named(pool, configure, start_server, scheme):
    server = start_server(scheme)
    (server.folder / "a").write_text("private")
    configure(allowed_networks="")
    for server.host in ("127.0.0.1", "localhost", "127.1", "[::ffff:127.0.0.1]"):
        with pytest.raises(RemoteError, match="is not a public address"):
            fetch(pool.settings, server.remote(pool.settings, "a"), io.BytesIO())
    assert server.requests == []


def test_a_redirect_is_guarded_and_takes_no_password_along(pool, configure, start_server):
    first, second = start_server("https"), start_server("https", "127.0.0.2")
    first.routes["/a"] = lambda reply: reply.answer(302, Location=second.url("b"))
    second.routes["/b"] = lambda reply: reply.answer(200, b"moved")
    remote = first.remote(pool.settings, "a")
    with pytest.raises(RemoteError, match=r"127\.0\.0\.2 is not a public address"):
        fetch(pool.settings, remote, io.BytesIO())
    assert second.requests == []

    configure(allowed_networks="127.0.0.1, 127.0.0.2")
    assert fetch(pool.settings, remote, io.BytesIO()) == "b"
    assert "Authorization" in first.requests[-1].headers
    assert "Authorization" not in second.requests[0].headers


def test_ftp_data_goes_to_the_server_itself_whatever_address_it_names(pool, start_server):
    server = start_server("ftp", masquerade_address="127.0.0.2")
    (server.folder / "a").write_text("content")
    fetch(pool.settings, server.remote(pool.settings, "a"), file := io.BytesIO())
    assert file.getvalue() == b"content"
