"""FTP and FTPS over guarded connections, in passive mode."""

import ftplib
import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

from datapool.accounts.companies import short_note
from datapool.errors import RemoteError
from datapool.outbound.calls import Call
from datapool.outbound.file_server import BLOCK_BYTES, FileServer, Refused, not_signed_in
from datapool.outbound.remotes import Remote

# Here TLS starts before the greeting. On any other port it starts with AUTH TLS.
IMPLICIT_TLS_PORT = 990
MAX_REPLY_LINES = 2000


@contextmanager
def connected(call: Call, remote: Remote) -> Iterator[FileServer]:
    with closing(_Client(call, remote)) as client:
        try:
            client.sign_in()
            yield client
        except ftplib.Error:
            raise RemoteError(f"{client.host} does not answer in FTP. Check the port.") from None
        with suppress(*ftplib.all_errors):
            client.putcmd("QUIT")


class _Client(ftplib.FTP):
    """Opens no socket itself, as `ftplib` would."""

    sock: socket.socket

    def __init__(self, call: Call, remote: Remote) -> None:
        super().__init__()
        self._call, self._user, self._password = call, remote.user, remote.password(call.settings)
        self._scheme, self.host, self.port = remote.url.origin
        self._lines_read = 0
        self._in_transfer = False

    def sign_in(self) -> None:
        connection = self._call.connect(self.host, self.port)
        self.af = connection.family
        implicit = self._scheme == "ftps" and self.port == IMPLICIT_TLS_PORT
        self._speak_on(self._call.secure(connection, self.host) if implicit else connection)
        self.getresp()
        if self._scheme == "ftps" and not implicit:
            self.voidcmd("AUTH TLS")
            self._speak_on(self._call.secure(connection, self.host))
        try:
            self.login(self._user, self._password)
        except Refused as refusal:
            asks_for_tls = self._scheme == "ftp" and any(word in str(refusal) for word in ("TLS", "SSL"))
            if asks_for_tls:
                raise RemoteError(f"{self.host} requires TLS. Start the address with ftps://.") from None
            raise not_signed_in(self.host) from None
        if self._scheme == "ftps":
            self.voidcmd("PBSZ 0")
            self.voidcmd("PROT P")
        self.voidcmd("TYPE I")

    def _speak_on(self, connection: socket.socket) -> None:
        if self.file:
            self.file.close()
        self.sock, self.file = connection, connection.makefile("r", encoding="utf-8", errors="replace")

    def putcmd(self, line: str) -> None:
        """A transfer that broke off has its last reply still to come, which would pass for this command's."""
        if self._in_transfer:
            self._in_transfer = False
            with suppress(Refused):
                self.getresp()
        super().putcmd(line)

    def getline(self) -> str:
        """`ftplib` would gather a reply of any length."""
        self._lines_read += 1
        if self._lines_read > MAX_REPLY_LINES:
            raise ftplib.error_proto
        line = super().getline()
        if self._lines_read == 1 and line.startswith("SSH-"):
            raise RemoteError(f"{self.host} speaks SFTP on this port. Start the address with sftp://.")
        return line

    def getresp(self) -> str:
        try:
            return super().getresp()
        except (ftplib.error_perm, ftplib.error_temp) as error:
            reply = str(error).replace(self._password, "…") if self._password else str(error)
            raise Refused(f"{self.host} answered: {short_note(reply)}") from None

    def size(self, filename: str) -> int | None:
        with suppress(Refused, ValueError):
            return super().size(filename)
        return None

    def download(self, path: str, write: Callable[[bytes], None]) -> None:
        with self._data_connection(f"RETR {path}") as data:
            while block := data.recv(BLOCK_BYTES):
                write(block)

    def upload(self, path: str, read: Callable[[], bytes]) -> None:
        with self._data_connection(f"STOR {path}") as data:
            while block := read():
                data.sendall(block)

    @contextmanager
    def _data_connection(self, command: str) -> Iterator[socket.socket]:
        # Of the address that the server names, only the port counts.
        data = self._call.connect(self.sock.getpeername()[0], self.makepasv()[1])
        if self.sendcmd(command).startswith("2"):
            self.getresp()  # Some servers confirm before they begin.
        self._in_transfer = True
        if isinstance(self.sock, ssl.SSLSocket):
            # Many servers only accept a data connection that resumes the control connection's session.
            data = self._call.secure(data, self.host, session=self.sock.session)
        with data:
            yield data
            if isinstance(data, ssl.SSLSocket):
                with suppress(OSError):  # Whether all went well is in the reply.
                    data.unwrap()
        self._in_transfer = False
        self.voidresp()
