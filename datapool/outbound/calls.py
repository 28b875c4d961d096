"""One errand on another server: its guarded connections, its time limits, and its failures in words."""

import socket
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from datapool.errors import RemoteError
from datapool.outages import is_outage
from datapool.outbound import guard
from datapool.settings import Settings

SILENCE_SECONDS = 60


class Call:
    def __init__(self, settings: Settings, seconds: float) -> None:
        self.settings = settings
        self.is_cut_off = False
        self._deadline = time.monotonic() + seconds
        self._sockets: list[socket.socket] = []
        self._ended = threading.Event()
        self.note_progress()
        threading.Thread(target=self._watch, daemon=True).start()

    def connect(self, host: str, port: int, public_too: bool = True) -> socket.socket:
        deadline = time.monotonic() + self._seconds_left()
        return self._watched(guard.connect(host, port, self.settings.networks, deadline, public_too))

    def secure(self, plain: socket.socket, host: str, **options: Any) -> ssl.SSLSocket:
        context = tls_context(self.settings.trusted_certificates)
        # The watcher cannot reach a socket during its handshake.
        plain.settimeout(guard.CONNECT_SECONDS)
        return self._watched(context.wrap_socket(plain, server_hostname=host, **options))

    def note_progress(self) -> None:
        self._heard_at = time.monotonic()

    def end(self) -> None:
        self._ended.set()
        for connection in self._sockets:
            connection.close()

    def _watched[S: socket.socket](self, connection: S) -> S:
        connection.settimeout(None)
        self._sockets.append(connection)
        return connection

    def _seconds_left(self) -> float:
        return min(self._deadline, self._heard_at + SILENCE_SECONDS) - time.monotonic()

    def _watch(self) -> None:
        """A socket's own time-out would let a server drip bytes for ever."""
        while not self._ended.wait(max(self._seconds_left(), 0.05)):
            if self.is_cut_off or self._seconds_left() <= 0:
                self.is_cut_off = True
                for connection in self._sockets:
                    with suppress(OSError):
                        # Not a TLS socket's own `shutdown`, which first turns encryption off.
                        socket.socket.shutdown(connection, socket.SHUT_RDWR)


@contextmanager
def calling(settings: Settings, host: str, seconds: float) -> Iterator[Call]:
    call = Call(settings, seconds)
    try:
        yield call
        if call.is_cut_off:
            raise TimeoutError  # The cut can look like the end of a file.
    except (OSError, EOFError, RemoteError) as error:
        if is_outage(error):
            raise
        raise RemoteError(_explain(TimeoutError() if call.is_cut_off else error, host)) from None
    finally:
        call.end()


def _explain(error: Exception, host: str) -> str:
    match error:
        case RemoteError():
            return str(error)
        case TimeoutError():
            return f"{host} took too long."
        case socket.gaierror():
            return f"The name {host} was not found."
        case ConnectionRefusedError():
            return f"{host} refused the connection. Check the port."
        case ssl.SSLCertVerificationError():
            return f"The certificate of {host} is not trusted: {error.verify_message.rstrip('.')}."
        case EOFError() | ssl.SSLEOFError() | ConnectionError():
            return f"{host} broke off the connection."
        case ssl.SSLError():
            return f"No secure connection with {host} could be made. Check the port."
    return f"The transfer with {host} failed: {getattr(error, 'strerror', None) or 'no reason given'}."


@cache
def tls_context(more_trusted: Path | None = None) -> ssl.SSLContext:
    context = ssl.create_default_context()
    # As curl and browsers do, take an authority that lacks extensions which `openssl req -x509` leaves out.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if more_trusted:
        context.load_verify_locations(more_trusted)
    return context
