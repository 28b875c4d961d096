"""The FTP server. Each session has a thread, so none waits for another's database or disk.

In FTP a file ends when its connection does, and a client that dies ends it too. So a file is whole only
if TLS, where it is used, was closed properly, and the client is then still waiting for the reply.
"""

import ipaddress
import logging
import re
import select
import socket
from collections.abc import Callable
from functools import partial
from typing import Any

from OpenSSL import SSL
from pyftpdlib.handlers import TLS_DTPHandler, TLS_FTPHandler
from pyftpdlib.servers import ThreadedFTPServer

from datapool.accounts.machines import actor_by_password
from datapool.drop import keys
from datapool.drop.folder import open_folder, reason_for
from datapool.drop.ftp_files import Files
from datapool.drop.transfer import Transfer, require_size
from datapool.errors import PoolError, QueueFull, TooLarge
from datapool.pool import Pool
from datapool.settings import Settings

MAX_SESSIONS, MAX_SESSIONS_FROM_ONE_ADDRESS = 256, 32
READ_BYTES = 1024**2
# For the end of a dying client's control connection to arrive, after that of its data connection.
LAST_WORD_SECONDS = 0.1
_GIVING_UP = re.compile(rb"ABOR|QUIT", re.IGNORECASE)
_BROKEN = "426 The transfer did not end properly, so nothing was taken. Over TLS, end it with close_notify."


def prepare(pool: Pool) -> Callable[[socket.socket], None]:
    """Reads the settings now, and gives what serves a listening socket until it is interrupted."""
    logging.getLogger("pyftpdlib").setLevel(logging.WARNING)

    class Control(_Control):
        ssl_context = keys.tls_context(pool.settings)
        passive_ports = _passive_ports(pool.settings)
        masquerade_address = _public_address(pool.settings)

    Control.pool = pool

    def run(listener: socket.socket) -> None:
        server = ThreadedFTPServer(listener, Control)
        server.max_cons, server.max_cons_per_ip = MAX_SESSIONS, MAX_SESSIONS_FROM_ONE_ADDRESS
        server.serve_forever()

    return run


def needs_tls(client_address: str) -> bool:
    address = ipaddress.ip_address(client_address)
    return not (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _passive_ports(settings: Settings) -> range | None:
    if not settings.ftp_passive_ports:
        return None
    first, last = map(int, settings.ftp_passive_ports.split("-"))
    if not 0 < first <= last <= 65535:
        raise PoolError("DATAPOOL_FTP_PASSIVE_PORTS must be a range of ports, such as 30000-30099.")
    return range(first, last + 1)


def _public_address(settings: Settings) -> str | None:
    try:
        return settings.ftp_public_address and str(ipaddress.IPv4Address(settings.ftp_public_address))
    except ValueError:
        raise PoolError(
            "DATAPOOL_FTP_PUBLIC_ADDRESS must be an IPv4 address: FTP can name no other."
        ) from None


def _refusal(error: Exception) -> str:
    """Clients try again after a reply in the 400s, and give up after one in the 500s."""
    code = 552 if isinstance(error, TooLarge | QueueFull) else 550 if isinstance(error, PoolError) else 451
    return f"{code} {reason_for(error)}"


class _Data(TLS_DTPHandler):  # type: ignore[misc]
    """Bytes are stored as they come, also in ASCII mode, which would ruin an archive."""

    file_obj: Any

    def handle_read_event(self) -> None:
        if not self.receive or self._ssl_accepting or self._ssl_closing:
            super().handle_read_event()
            return
        try:
            data, ended = self._read()
        except SSL.Error, OSError:
            self.handle_close()
            return
        self.tot_bytes_received += len(data)
        try:
            self.file_obj.write(self.file_obj.size, data)
        except (PoolError, OSError) as error:
            self._break_off(_refusal(error))
            return
        if ended:
            transfer, self.file_obj = self.file_obj, None
            self.close()
            self.cmd_channel.conclude(transfer)

    def _read(self) -> tuple[bytes, bool]:
        """What has arrived, and whether it has ended properly. TLS gives 16 kB at a time."""
        chunks, size = [], 0
        try:
            while size < READ_BYTES:
                chunks.append(chunk := self.socket.recv(16 * 1024 if self._ssl_requested else READ_BYTES))
                if not chunk:
                    return b"".join(chunks), True
                size += len(chunk)
        except SSL.ZeroReturnError:
            return b"".join(chunks), True
        except SSL.WantReadError, SSL.WantWriteError, BlockingIOError:
            pass
        return b"".join(chunks), False

    def handle_close(self) -> None:
        if self.receive and self.file_obj:
            self._break_off(_BROKEN)
        elif self.receive:
            self._error = True
            self.close()
        else:
            super().handle_close()

    def _break_off(self, reply: str) -> None:
        self.cmd_channel.respond(reply)
        self._error = True  # Closes without waiting for the client's TLS.
        self.close()


class _Everything:
    """In pyftpdlib's place for permissions: the folder has its own rules."""

    def has_perm(self, *_: object) -> bool:
        return True

    def get_perms(self, _: str) -> str:
        return "elradfmwMT"

    def get_msg_quit(self, _: str) -> str:
        return "Goodbye."

    def impersonate_user(self, *_: str) -> None:
        pass

    terminate_impersonation = impersonate_user


class _Control(TLS_FTPHandler):  # type: ignore[misc]
    pool: Pool
    fs: Files
    _rnfr: str | None
    _restart_position: int
    _in_dtp_queue: tuple[Transfer, str] | None
    banner = "datapool. The user is your supplier code, and the password a token."
    authorizer = _Everything()
    dtp_handler = _Data
    abstracted_fs = Files
    auth_failed_timeout = 1
    proto_cmds = {name: about for name, about in TLS_FTPHandler.proto_cmds.items() if name != "STOU"}

    def on_connect(self) -> None:
        self.tls_control_required = self.tls_data_required = needs_tls(self.remote_ip)

    def process_command(self, cmd: str, *arguments: Any, **options: Any) -> None:
        if files := self.fs:
            files.forget_listing()
        try:
            super().process_command(cmd, *arguments, **options)
        except Exception as error:
            self.respond(_refusal(error))

    def ftp_AUTH(self, line: str) -> None:
        # Commands that came in the clear must not run as if they had come over TLS.
        self.ac_in_buffer = b""
        super().ftp_AUTH(line)

    def ftp_PASS(self, line: str) -> None:
        if self.authenticated or not self.username:
            super().ftp_PASS(line)
            return
        sign_in = partial(actor_by_password, self.pool, self.username, line)
        if folder := open_folder(self.pool, self.username, sign_in, self.remote_ip):
            self.handle_auth_success(folder, "", "Signed in.")
        else:
            self.handle_auth_failed("wrong supplier code or token, or too many attempts.", "")

    def ftp_ALLO(self, line: str) -> None:
        if size := re.match(r"[0-9]{1,30}", line):
            require_size(self.pool.settings, int(size[0]))
        super().ftp_ALLO(line)

    def ftp_STOR(self, file: str, mode: str = "w") -> None:
        start, self._restart_position = self._restart_position, 0
        if self._in_dtp_queue or (self.data_channel and self.data_channel.file_obj):
            raise PoolError("Another transfer is under way on this connection.")
        folder = self.fs.folder
        transfer = folder.append(file) if mode == "a" else folder.receive(file, resume=start > 0)
        try:
            if start:
                transfer.cut_back(start)
        except PoolError:
            transfer.close()
            raise
        if self.data_channel:
            self.respond("125 Send the file.")
            self.data_channel.file_obj = transfer
            self.data_channel.enable_receiving("i", "STOR")
        else:
            self.respond("150 Send the file.")
            self._in_dtp_queue = (transfer, "STOR")

    def _make_epasv(self, extmode: bool = False) -> None:
        # An upload whose data connection never came must not get the next one's.
        if self._in_dtp_queue:
            self._in_dtp_queue[0].close()
            self._in_dtp_queue = None
        super()._make_epasv(extmode)

    def ftp_RNTO(self, path: str) -> None:
        source, self._rnfr = self._rnfr, None
        if not source:
            self.respond("503 Send RNFR first.")
            return
        self.fs.rename(source, path)
        self._acknowledge("250 Renamed.")

    def conclude(self, transfer: Transfer) -> None:
        if not self._is_waiting(LAST_WORD_SECONDS):
            transfer.close()
            self.respond("426 You did not wait for this reply, so nothing was taken.")
            return
        try:
            transfer.finish()
        except Exception as error:
            self.respond(_refusal(error))
        else:
            self._acknowledge("226 The file has arrived whole.")

    def _acknowledge(self, reply: str) -> None:
        # Asked first, since the client may answer the reply at once with QUIT.
        folder, heard = self.fs.folder, self._is_waiting(0)
        self.respond(reply)
        if heard:
            folder.confirm()

    def respond(self, *arguments: Any, **options: Any) -> None:
        if not self._closed:
            super().respond(*arguments, **options)

    def _is_waiting(self, seconds: float) -> bool:
        """Whether the client stays on the line for so long without giving up."""
        if self._closed or self._quit_pending or not self.authenticated:
            return False
        hang_up = select.poll()
        hang_up.register(self.socket, getattr(select, "POLLRDHUP", select.POLLHUP))
        if hang_up.poll(seconds * 1000):
            return False
        try:
            said = self.socket.recv(4096, socket.MSG_PEEK)
        except SSL.WantReadError, BlockingIOError:
            return True
        except SSL.Error, OSError:
            return False
        return bool(said) and not _GIVING_UP.search(said)
