"""Real FTP, FTPS, SFTP and HTTPS servers on loopback, for the pool to fetch from and send to.

`file_server` is a fixture that takes each kind in turn. `start_server(kind)` starts one.
"""

import asyncio
import re
import ssl
import threading
from base64 import b64encode
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import asyncssh
import pytest
from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import FTPHandler, TLS_FTPHandler
from pyftpdlib.ioloop import IOLoop
from pyftpdlib.servers import FTPServer

from datapool.drop import keys
from datapool.errors import RemoteError
from datapool.outbound import guard
from datapool.outbound.remotes import FETCH_SCHEMES, remote_from
from datapool.outbound.schedules import ScheduleForm
from datapool.service.jobs import CREWS
from datapool.settings import Settings

USER, PASSWORD = "erp", "s3cret pässword"
CLIENT_KEY = asyncssh.generate_private_key("ssh-ed25519")
HOST_KEY = asyncssh.generate_private_key("ssh-ed25519")


def run_due(pool, queue="schedules"):
    """What the queue's worker would do, in this thread."""
    while due := CREWS[queue].unattended(pool):
        CREWS[queue].work(pool, due[0])


@dataclass
class Server:
    scheme: str
    host: str
    # What it serves.
    folder: Path
    port: int = 0
    # HTTP: the requests so far, and by path a function that answers in place of the folder.
    requests: list = field(default_factory=list)
    routes: dict = field(default_factory=dict)

    def url(self, path=""):
        return f"{self.scheme}://{self.host}:{self.port}/{path}"

    def fields(self, path="", **changes):
        """Of the schedule's form."""
        return {"address": self.url(path), "user": USER, "password": PASSWORD, "cron": "0 6 * * *"} | changes

    def form(self, path="", **changes):
        return ScheduleForm(**self.fields(path, **changes))

    def remote(self, settings, path="", **changes):
        return remote_from(settings, self.form(path, **changes), FETCH_SCHEMES)

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}


@pytest.fixture(autouse=True)
def _only_loopback(monkeypatch):
    """An address that a test or a generator of requests makes up is neither looked up nor connected to."""

    def connect(host, *arguments, connect=guard.connect):
        if not re.fullmatch(r"localhost|(::ffff:)?127(\.0\.0)?\.[123]", host):
            raise RemoteError("Tests reach only their own servers.")
        return connect(host, *arguments)

    monkeypatch.setattr(guard, "connect", connect)


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """For 127.0.0.1 and 127.0.0.2, with its key in the same file."""
    settings = Settings(home=tmp_path_factory.mktemp("tls"), ftp_public_address="127.0.0.2")
    keys.tls_context(settings)
    path = keys.certificate_path(settings)
    path.write_text(path.read_text() + path.with_name("ftp-key.pem").read_text())
    return path


@pytest.fixture
def start_server(configure, certificate, tmp_path_factory):
    """The pool then allows 127.0.0.1 and trusts the certificate. Keywords override the server's methods."""
    configure(allowed_networks="127.0.0.1", trusted_certificates=certificate)
    with ExitStack() as running:

        def start(scheme, host="127.0.0.1", **overrides):
            server = Server(scheme, host, tmp_path_factory.mktemp(scheme))
            serve = {"ftp": _ftp, "ftps": _ftp, "sftp": _sftp, "http": http_server, "https": http_server}[
                scheme
            ]
            server.port = running.enter_context(serve(server, certificate, overrides))
            return server

        yield start


@pytest.fixture(params=["ftp", "ftps", "sftp"])
def file_server(request, start_server):
    return start_server(request.param)


@contextmanager
def _in_thread(run, stop):
    (thread := threading.Thread(target=run, daemon=True)).start()
    try:
        yield
    finally:
        stop()
        thread.join()


@contextmanager
def _ftp(server, certificate, overrides):
    authorizer = DummyAuthorizer()
    authorizer.add_user(USER, PASSWORD, str(server.folder), "elradfmw")
    attributes = {"authorizer": authorizer, "auth_failed_timeout": 0, **overrides}
    if server.scheme == "ftps":
        attributes |= {"certfile": str(certificate), "tls_control_required": True, "tls_data_required": True}
    handler = type("Handler", (TLS_FTPHandler if server.scheme == "ftps" else FTPHandler,), attributes)
    ftp, stopped = FTPServer((server.host, 0), handler, IOLoop()), threading.Event()

    def run():
        while not stopped.is_set():
            ftp.ioloop.loop(0.01, blocking=False)
        ftp.close_all()

    with _in_thread(run, stopped.set):
        yield ftp.address[1]


@contextmanager
def _sftp(server, _, overrides):
    class Gate(asyncssh.SSHServer):
        def password_auth_supported(self):
            return True

        def validate_password(self, user, password):
            server.requests.append(password)
            return (user, password) == (USER, PASSWORD)

    async def listen():
        files = type("Files", (asyncssh.SFTPServer,), overrides)
        return await asyncssh.listen(
            server.host,
            0,
            server_factory=Gate,
            server_host_keys=[HOST_KEY],
            authorized_client_keys=asyncssh.import_authorized_keys(CLIENT_KEY.export_public_key().decode()),
            sftp_factory=lambda channel: files(channel, chroot=bytes(server.folder)),
        )

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        listener, loop = runner.run(listen()), runner.get_loop()
        with _in_thread(loop.run_forever, lambda: loop.call_soon_threadsafe(loop.stop)):
            yield listener.get_port()
        listener.close()


class _Handler(BaseHTTPRequestHandler):
    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        served = self.server.served
        served.requests.append(SimpleNamespace(path=self.path, headers=dict(self.headers), body=self.body))
        with suppress(OSError):
            served.routes.get(self.path, _Handler._from_folder)(self)

    do_POST = do_GET

    def _from_folder(self):
        if self.headers["Authorization"] != f"Basic {b64encode(f'{USER}:{PASSWORD}'.encode()).decode()}":
            return self.answer(401)
        content = self.server.served.files().get(self.path[1:])
        return self.answer(404) if content is None else self.answer(200, content)

    def log_message(self, *_):
        pass


@contextmanager
def http_server(server, certificate, _):
    with ThreadingHTTPServer((server.host, 0), _Handler) as http:
        http.served = server
        if server.scheme == "https":
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            http.socket = context.wrap_socket(http.socket, server_side=True)
        with _in_thread(lambda: http.serve_forever(0.01), http.shutdown):
            yield http.server_port
