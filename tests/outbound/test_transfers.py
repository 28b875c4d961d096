import io
import random
import threading
import time
from datetime import timedelta
from ipaddress import ip_address

import asyncssh
import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from pyftpdlib.handlers import FTPHandler, TLS_FTPHandler

from datapool.database import now
from datapool.errors import PoolError, RemoteError, TooLarge
from datapool.outbound import calls, ftp, transfers
from datapool.outbound.transfers import fetch, put
from tests.remotes import CLIENT_KEY, HOST_KEY, PASSWORD, Server, http_server

CONTENT = random.Random(1).randbytes(1_200_000)


@pytest.fixture(params=["ftp", "ftps", "sftp", "https"])
def server(request, start_server):
    server = start_server(request.param)
    (server.folder / "a.csv").write_bytes(CONTENT)
    return server


def fetched(pool, server, path="a.csv", **changes):
    name = fetch(pool.settings, server.remote(pool.settings, path, **changes), file := io.BytesIO())
    return name, file.getvalue()


def test_a_file_is_fetched_up_to_the_limit_and_refusals_are_explained(pool, configure, server):
    configure(max_upload_bytes=len(CONTENT))
    assert fetched(pool, server) == ("a.csv", CONTENT)
    with pytest.raises(RemoteError, match=r"answered.*(No such file|Not Found)"):
        fetched(pool, server, "b.csv")
    with pytest.raises(RemoteError, match=r"did not accept the user name|401 Unauthorized"):
        fetched(pool, server, password="wrong")
    configure(max_upload_bytes=len(CONTENT) - 1)
    with pytest.raises(TooLarge, match="1,199,999 bytes"):
        fetched(pool, server)


def test_a_file_appears_only_when_it_is_whole(pool, file_server):
    seen = []

    class Watched(io.BytesIO):
        def read(self, size):
            seen.append(file_server.files().get("prijzen é.csv"))
            return super().read(size)

    remote = file_server.remote(pool.settings, "~/")
    put(pool.settings, remote, "prijzen é.csv", Watched(b"old"))
    put(pool.settings, remote, "prijzen é.csv", Watched(CONTENT))
    assert seen == [None, None, b"old", b"old", b"old"]
    assert file_server.files() == {"prijzen é.csv": CONTENT}


class Broken(io.BytesIO):
    def read(self, size):
        if self.tell():
            raise OSError(5, "Input/output error")
        return super().read(size)


def test_a_put_that_fails_leaves_the_old_file(pool, file_server):
    (file_server.folder / "a.csv").write_bytes(b"old")
    with pytest.raises(OSError, match="Input/output"):
        put(pool.settings, file_server.remote(pool.settings), "a.csv", Broken(CONTENT))
    with pytest.raises(RemoteError, match="No such file"):
        put(pool.settings, file_server.remote(pool.settings, "missing"), "a.csv", io.BytesIO(b"new"))
    with pytest.raises(PoolError, match="cannot be a file's name"):
        put(pool.settings, file_server.remote(pool.settings), "../a.csv", io.BytesIO(b"new"))
    assert file_server.files() == {"a.csv": b"old"}


@pytest.mark.parametrize("scheme", ["ftp", "ftps"])
def test_a_put_that_fails_keeps_its_cause_where_a_file_in_use_cannot_be_deleted(pool, start_server, scheme):
    def delete(self, path):
        return self.respond("550 In use.") if self.data_channel else FTPHandler.ftp_DELE(self, path)

    server = start_server(scheme, ftp_DELE=delete)
    with pytest.raises(OSError, match="Input/output"):
        put(pool.settings, server.remote(pool.settings), "a.csv", Broken(CONTENT))
    assert server.files() == {}


def test_a_server_that_renames_onto_no_file_still_gets_the_new_one(pool, start_server):
    def unsupported(*_):
        raise asyncssh.SFTPOpUnsupported("No.")

    server = start_server("sftp", posix_rename=unsupported)
    for content in (b"old", b"new"):
        put(pool.settings, server.remote(pool.settings), "a.csv", io.BytesIO(content))
        assert server.files() == {"a.csv": content}


@pytest.mark.parametrize("scheme", ["ftps", "https"])
def test_an_unknown_certificate_is_refused(pool, configure, start_server, scheme):
    server = start_server(scheme)
    configure(trusted_certificates=None)
    with pytest.raises(RemoteError, match=r"certificate of 127\.0\.0\.1 is not trusted: self.signed"):
        fetched(pool, server)


def test_a_private_authority_is_trusted_as_openssl_makes_one(pool, configure, tmp_path):
    def issue(name, authority, extension):
        key, named = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={name}")
        issuer, signer = authority or (named, key)
        days = now() - timedelta(1), now() + timedelta(1)
        made = x509.CertificateBuilder(issuer, named, key.public_key(), 1, *days).add_extension(
            extension, False
        )
        private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        (tmp_path / name).write_bytes(made.sign(signer, SHA256()).public_bytes(Encoding.PEM) + private)
        return named, key

    authority = issue("authority", None, x509.BasicConstraints(True, None))
    issue("server", authority, x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]))
    configure(allowed_networks="127.0.0.1", trusted_certificates=tmp_path / "authority")
    (tmp_path / "a.csv").write_text("a;b")
    server = Server("https", "127.0.0.1", tmp_path)
    with http_server(server, tmp_path / "server", {}) as server.port:
        assert fetched(pool, server) == ("a.csv", b"a;b")


def test_a_certificate_for_another_host_is_refused(pool, configure, start_server):
    server = start_server("https", "127.0.0.3")
    configure(allowed_networks="127.0.0.3")
    with pytest.raises(RemoteError, match="not trusted: IP address mismatch"):
        fetched(pool, server)


def test_ftps_on_its_own_port_starts_with_tls(pool, start_server, monkeypatch):
    def handle(self):
        self.secure_connection(self.ssl_context)

    server = start_server("ftps", handle=handle, handle_ssl_established=TLS_FTPHandler.handle)
    monkeypatch.setattr(ftp, "IMPLICIT_TLS_PORT", server.port)
    put(pool.settings, server.remote(pool.settings), "a.csv", io.BytesIO(b"content"))
    assert fetched(pool, server) == ("a.csv", b"content")


def test_the_wrong_scheme_is_explained(pool, start_server):
    for serves, named, message in (
        ("ftps", "ftp", "Start the address with ftps://"),
        ("ftp", "ftps", "answered: 500"),
        ("sftp", "ftp", "Start the address with sftp://"),
        ("ftp", "https", "No secure connection"),
    ):
        server = start_server(serves)
        with pytest.raises(RemoteError, match=message):
            fetched(pool, server, address=f"{named}://127.0.0.1:{server.port}/a.csv")


def test_sftp_pins_the_host_key_and_gives_another_no_password(pool, start_server):
    server = start_server("sftp")
    remote = server.remote(pool.settings, password="", private_key=CLIENT_KEY.export_private_key().decode())
    for name in "ab":
        put(pool.settings, remote, name, io.BytesIO())
        assert remote.fingerprint == HOST_KEY.get_fingerprint()

    remote = server.remote(pool.settings)
    remote.host_key = CLIENT_KEY.export_public_key().decode()
    with pytest.raises(RemoteError, match="not the one it had at first"):
        put(pool.settings, remote, "c", io.BytesIO())
    assert (server.requests, sorted(server.files())) == ([], ["a", "b"])


def test_a_password_that_the_server_repeats_is_left_out(pool, start_server):
    server = start_server("ftp", ftp_RETR=lambda self, _: self.respond(f"550 Not with {PASSWORD}."))
    with pytest.raises(RemoteError, match="550 Not with …"):
        fetched(pool, server)


def test_a_file_that_is_still_being_written_is_not_taken(pool, start_server):
    def grow(self, path):
        (server.folder / "a.csv").write_text("a;b\n1;2")
        return FTPHandler.ftp_RETR(self, path)

    server = start_server("ftp", ftp_RETR=grow)
    (server.folder / "a.csv").write_text("a;b")
    with pytest.raises(RemoteError, match="changed while it was fetched"):
        fetched(pool, server)


def test_https_takes_the_servers_name_for_the_file_and_nothing_that_is_cut_off(pool, start_server):
    server = start_server("https")
    server.routes = {
        "/get?f=a%20b": lambda reply: reply.answer(
            200, b"x", Content_Disposition='attachment; filename="p.csv"'
        ),
        "/short": lambda reply: reply.answer(200, b"x", Content_Length=2),
        "/chunks": lambda reply: reply.answer(200, b"1\r\nx\r\n", Transfer_Encoding="chunked"),
        "/endless": lambda reply: reply.wfile.write(b"HTTP/1.0 200 OK\r\n\r\nx"),
        "/loop": lambda reply: reply.answer(302, Location="/loop"),
        "/plain": lambda reply: reply.answer(302, Location=f"http://127.0.0.1:{server.port}/"),
    }
    assert fetched(pool, server, "get?f=a b", user="", password="token") == ("p.csv", b"x")
    assert server.requests[0].headers["Authorization"] == "Bearer token"
    cut_off = dict.fromkeys(("short", "chunks", "endless"), "broke off")
    for path, message in (cut_off | {"loop": "more than 5 times", "plain": "no https://"}).items():
        with pytest.raises(RemoteError, match=message):
            fetched(pool, server, path)


def test_a_server_that_drips_is_cut_off(pool, start_server, monkeypatch):
    def drip(reply):
        reply.answer(200, Content_Length=1000)
        for _ in range(1000):
            reply.wfile.write(b"x")
            time.sleep(0.01)

    server = start_server("https")
    server.routes["/a.csv"] = drip
    monkeypatch.setattr(transfers, "TRANSFER_SECONDS", 0.2)
    with pytest.raises(RemoteError, match="took too long"):
        fetched(pool, server)


@pytest.mark.parametrize(("scheme", "step"), [("ftps", "ftp_RETR"), ("sftp", "read")])
def test_a_server_that_falls_silent_is_cut_off(pool, start_server, monkeypatch, scheme, step):
    released = threading.Event()
    server = start_server(scheme, **{step: lambda *_: released.wait(20) and b""})
    (server.folder / "a.csv").touch()
    monkeypatch.setattr(calls, "SILENCE_SECONDS", 0.4)
    with pytest.raises(RemoteError, match="took too long"):
        fetched(pool, server)
    released.set()
