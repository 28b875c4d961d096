"""HTTP over guarded connections."""

import http.client
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from urllib.parse import urljoin

from datapool.errors import PoolError, RemoteError
from datapool.outbound.calls import Call
from datapool.outbound.remotes import Remote
from datapool.outbound.urls import Url, parse_url

MAX_REDIRECTS = 5

_REDIRECTS = (301, 302, 303, 307, 308)
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


@contextmanager
def request(
    call: Call, method: str, url: Url, headers: Mapping[str, str], body: bytes | None = None
) -> Iterator[http.client.HTTPResponse]:
    scheme, host, port = url.origin
    connection = http.client.HTTPConnection(host, port)
    connection.auto_open = False
    connection.sock = call.connect(host, port, public_too=scheme == "https")
    if scheme == "https":
        connection.default_port = http.client.HTTPS_PORT
        # Where a body has no stated length, only TLS tells its end from a broken connection.
        connection.sock = call.secure(connection.sock, host, suppress_ragged_eofs=False)
    try:
        connection.request(method, url.request_target, body, {"User-Agent": "datapool", **headers})
        with connection.getresponse() as response:
            yield response
    except http.client.IncompleteRead, http.client.RemoteDisconnected:
        raise EOFError from None
    except http.client.HTTPException:
        raise RemoteError(f"{host} does not answer in HTTP. Check the port.") from None


def status_line(status: int) -> str:
    """In the standard's words, not the server's."""
    return f"{status} {_PHRASES.get(status, '')}".strip()


def download(call: Call, remote: Remote, write: Callable[[bytes], None]) -> str:
    """Returns the file's name, or its path."""
    address, url = remote.address, remote.url
    for _ in range(MAX_REDIRECTS + 1):
        headers = _credentials(call, remote) if url.origin == remote.url.origin else {}
        with request(call, "GET", url, headers) as response:
            if response.status == HTTPStatus.OK:
                while block := response.read1(1 << 20):
                    write(block)
                if response.length:
                    raise EOFError
                return response.headers.get_filename() or url.file_path
            if response.status not in _REDIRECTS or "Location" not in response.headers:
                raise RemoteError(f"{url.origin.host} answered {status_line(response.status)}.")
        try:
            # `http.client` reads headers as Latin-1.
            address = urljoin(address, response.headers["Location"].encode("latin-1").decode())
            url = parse_url(address, ["https"])
        except PoolError, ValueError:
            raise RemoteError(f"{url.origin.host} redirects to what is no https:// address.") from None
    raise RemoteError(f"{remote.url.origin.host} redirects more than {MAX_REDIRECTS} times.")


def _credentials(call: Call, remote: Remote) -> dict[str, str]:
    password = remote.password(call.settings)
    if remote.user:
        return {"Authorization": "Basic " + b64encode(f"{remote.user}:{password}".encode()).decode()}
    return {"Authorization": f"Bearer {password}"} if password else {}
