"""The embedded Valkey. It holds only queues and rate limits, so it saves nothing."""

from typing import IO
from urllib.parse import quote

from datapool.servers.programs import program
from datapool.servers.server import Server


class Valkey(Server):
    name = "Valkey"
    socket_name = "socket"

    @property
    def url(self) -> str:
        return f"unix://{quote(str(self.socket))}"

    def launch(self, alive: IO[str]) -> None:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        private = ["--port", "0", "--unixsocket", self.socket_name, "--unixsocketperm", "700"]
        self.spawn([program("valkey-server"), *private, "--save", "", "--appendonly", "no"], alive)

    def is_ready(self) -> bool:
        try:
            self.send(b"PING\r\n")
        except OSError:
            return False
        return True

    def ask_to_stop(self) -> None:
        self.send(b"SHUTDOWN NOSAVE NOW\r\n")
