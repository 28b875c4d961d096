"""The addresses of other servers, as users type them and as servers redirect to them."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from datapool.errors import PoolError

MAX_LENGTH = 2000

_PORTS = {"ftp": 21, "ftps": 21, "sftp": 22, "http": 80, "https": 443}
_HOST = re.compile(r"[a-z0-9_.-]+|[0-9a-f:.]+")


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int


class Url(NamedTuple):
    origin: Origin
    # As it was written.
    path: str
    query: str

    @property
    def request_target(self) -> str:
        target = (self.path or "/") + (f"?{self.query}" if self.query else "")
        return quote(target, safe="%/?:@!$&'()*+,;=[]")

    @property
    def file_path(self) -> str:
        """On a file server. After `/~/` it starts in the user's own folder."""
        return re.sub("^/~(/|$)", "", unquote(self.path))


def parse_url(text: str, schemes: Sequence[str] = tuple(_PORTS)) -> Url:
    """No message repeats the text, which may hold a secret."""
    if len(text) > MAX_LENGTH:
        raise PoolError(f"An address has at most {MAX_LENGTH:,} characters.")
    if text.partition("://")[0].lower() not in schemes:
        raise PoolError(f"The address must start with {' or '.join(f'{one}://' for one in schemes)}.")
    try:
        parts = urlsplit(text, allow_fragments=text.lower().startswith("http"))
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise PoolError("The host or the port in the address is not valid.") from None
    if "@" in parts.netloc:
        raise PoolError("The address must not hold a user name or a password.")
    if not _HOST.fullmatch(host):
        raise PoolError("The address has no valid host.")
    if not (text + unquote(parts.path)).isprintable():
        raise PoolError("The address holds a line break or another invisible character.")
    return Url(Origin(parts.scheme, host, port or _PORTS[parts.scheme]), parts.path, parts.query)
