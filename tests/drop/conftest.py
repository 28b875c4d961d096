"""The real servers, each in a process of its own, and real clients."""

import multiprocessing
import os
import shutil
import socket
import ssl
import subprocess
from ftplib import FTP, FTP_TLS

import asyncssh
import pytest

from datapool.accounts import ssh_keys, tokens
from datapool.accounts.actors import COMMAND_LINE
from datapool.drop import ftp, keys, sftp
from datapool.provisions import queries
from tests.service.serving import eventually


def program(name):
    if not shutil.which(name):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name} on PATH")
    return name


class Drop:
    """A server starts when it is first used, with the settings of that moment."""

    def __init__(self, pool, folder):
        self.pool, self.folder, self._servers = pool, folder, {}
        self.token = tokens.add_token(pool, COMMAND_LINE, supplier="acme")
        self.key = asyncssh.generate_private_key("ssh-ed25519")
        self.key.write_private_key(folder / "key")
        (folder / "key").chmod(0o600)
        ssh_keys.add_ssh_key(pool, COMMAND_LINE, "acme", self.key.export_public_key().decode())

    def port(self, protocol):
        if protocol not in self._servers:
            with socket.create_server(("127.0.0.1", 0)) as listener:
                run = {"ftp": ftp, "sftp": sftp}[protocol].prepare(self.pool)
                process = multiprocessing.get_context("fork").Process(target=run, args=[listener])
                process.start()
                self._servers[protocol] = process, listener.getsockname()[1]
        return self._servers[protocol][1]

    def kill(self):
        while self._servers:
            process, _ = self._servers.popitem()[1]
            process.kill()
            process.join()

    def file(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def run(self, command, script=None):
        return subprocess.run(
            command, input=script, cwd=self.folder, capture_output=True, text=True, timeout=60
        )

    def curl_command(self, path, *options, tls=True):
        url = f"ftp://acme:{self.token}@127.0.0.1:{self.port('ftp')}/{path}"
        secure = ["--ssl-reqd", "--cacert", keys.certificate_path(self.pool.settings)] if tls else []
        return [program("curl"), "-q", "-sS", "--noproxy", "*", *secure, *options, url]

    def curl(self, path, *options, tls=True):
        return self.run(self.curl_command(path, *options, tls=tls))

    def lftp(self, script):
        setup = (
            f"set cmd:fail-exit yes; set net:max-retries 1; set ftp:ssl-force yes; set ftp:proxy ''; "
            f"set ssl:ca-file {keys.certificate_path(self.pool.settings)}; "
            f"open -u acme,{self.token} -p {self.port('ftp')} 127.0.0.1"
        )
        return self.run([program("lftp"), "--norc", "-c", f"{setup}; {script}"])

    def sftp_command(self, *options):
        trust = ["-o", "StrictHostKeyChecking=accept-new", "-o", f"UserKnownHostsFile={self.folder}/hosts"]
        identity = ["-F", "none", "-i", "key", "-o", "IdentitiesOnly=yes", "-o", "HostKeyAlias=drop"]
        port = ["-P", str(self.port("sftp"))]
        return [program("sftp"), *trust, *identity, *port, *options, "-b", "-", "acme@127.0.0.1"]

    def sftp(self, *lines):
        return self.run(self.sftp_command(), "\n".join(lines))

    def ftplib(self, tls=False, user="acme", password=None):
        port = self.port("ftp")
        trust = ssl.create_default_context(cafile=keys.certificate_path(self.pool.settings))
        client = FTP_TLS(context=trust) if tls else FTP()
        client.connect("127.0.0.1", port, timeout=20)
        client.login(user, password or self.token)
        if tls:
            client.prot_p()
        client.voidcmd("TYPE I")
        return client

    def ssh(self, user="acme", password=None):
        options = {"known_hosts": None, "client_keys": None, "agent_path": None, "config": None}
        return asyncssh.connect(
            "127.0.0.1", self.port("sftp"), username=user, password=password or self.token, **options
        )

    def delivered(self):
        """Each provision's name and bytes, the oldest first."""
        return [
            (one.file_name, self.pool.store.cached(queries.uploaded_file(one)).read_bytes())
            for one in reversed(queries.list_provisions(self.pool, COMMAND_LINE))
        ]

    def wait_for_first_bytes(self):
        eventually(lambda: any(path.stat().st_size for path in self.pool.store.workspace.glob("*")))

    def wait_until_nothing_arrives(self):
        eventually(lambda: not any(self.pool.store.workspace.glob("*")))


@pytest.fixture
def drop(pool, acme, tmp_path):
    for folder in ("incoming", "drop"):
        shutil.rmtree(pool.settings.home / folder, ignore_errors=True)
    drop = Drop(pool, tmp_path)
    yield drop
    drop.kill()
