"""How long each way in takes beside `datapool submit`, from the start of the upload to the report."""

import re
import secrets
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import asyncssh

from benchmarks.catalogues import COMPANY, Catalogues
from benchmarks.running_pool import DATAPOOL, RunningPool
from datapool.accounts import companies, ssh_keys, tokens, users
from datapool.accounts.actors import COMMAND_LINE
from datapool.drop.keys import certificate_path
from datapool.provisions import queries, review
from datapool.provisions.models import State

# The median of TURNS counts, but a first load of over FEW products runs once.
TURNS, FEW = 3, 10_000
CURL = ["curl", "-q", "--silent", "--show-error", "--fail", "--noproxy", "*"]

Ways = dict[str, Callable[[], object]]


def time_ways_in(running: RunningPool, sizes: Iterable[Catalogues]) -> None:
    """Each upload is rejected afterwards, so that the next finds the same MASTER."""
    print("\n| Products | Delivery | Way in | Upload | To the report | Beside `submit` |")
    print("|---|---|---|---|---|---|")
    for catalogues in sizes:
        supplier = companies.add_supplier(running.pool, COMMAND_LINE, secrets.token_hex(4), COMPANY.name).code
        with TemporaryDirectory(prefix="datapool-ways-in-") as scratch:
            path = Path(scratch, "catalogue.xml")
            ways = _ways(running, supplier, path)
            shutil.copyfile(catalogues.first, path)
            _compare(running, supplier, ways, catalogues.count, "First load")
            running.deliver(supplier, catalogues.first)
            shutil.copyfile(catalogues.second, path)
            _compare(running, supplier, ways, catalogues.count, "Re-delivery")


def _compare(running: RunningPool, supplier: str, ways: Ways, count: int, delivery: str) -> None:
    turns = [
        {name: _time(running, supplier, send) for name, send in ways.items()}
        for _ in range(TURNS if count <= FEW or delivery == "Re-delivery" else 1)
    ]
    baseline = statistics.median(turn["`datapool submit`"][1] for turn in turns)
    for name in ways:
        upload, total = map(statistics.median, zip(*(turn[name] for turn in turns), strict=True))
        times = f"{upload:.2f} s | {total:.2f} s | {total / baseline - 1:+.0%}"
        print(f"| {count:,} | {delivery} | {name} | {times} |", flush=True)


def _time(running: RunningPool, supplier: str, send: Callable[[], object]) -> tuple[float, float]:
    running.settle()
    started = time.perf_counter()
    send()
    sent = time.perf_counter()
    (provision,) = queries.list_provisions(running.pool, COMMAND_LINE, supplier=supplier, limit=1)
    running.wait(provision, State.staged)
    staged = time.perf_counter()
    review.reject(running.pool, COMMAND_LINE, provision.id, "It was only timed.")
    return sent - started, staged - started


def _ways(running: RunningPool, supplier: str, path: Path) -> Ways:
    pool, settings = running.pool, running.pool.settings

    def run(*command: object, script: str = "") -> str:
        options = {"cwd": path.parent, "env": running.environment, "capture_output": True, "text": True}
        return subprocess.run(list(map(str, command)), input=script, check=True, **options).stdout

    def form_token(page: str) -> str:
        (token,) = set(
            re.findall(r'name="csrf_token"[^>]*value="([^"]+)"', run(*browser, settings.url + page))
        )
        return f"csrf_token={token}"

    browser, email = [*CURL, "-b", "cookies", "-c", "cookies"], f"uploader@{supplier}.example"
    password = users.add_user(pool, COMMAND_LINE, email, "uploader", supplier)
    sign_in = [
        "-d",
        form_token("/sign-in"),
        "-d",
        f"email={email}",
        "--data-urlencode",
        f"password={password}",
    ]
    run(*browser, *sign_in, f"{settings.url}/sign-in")
    form = ["-F", form_token("/upload"), "-F", f"supplier={supplier}", "-F", f"file=@{path.name}"]

    token = tokens.add_token(pool, COMMAND_LINE, supplier=supplier)
    post = ["-X", "POST", "-H", f"Authorization: Bearer {token}", "-T", path.name]
    ftp = ["-T", path.name, f"ftp://{supplier}:{token}@127.0.0.1:{settings.ftp_address[1]}/"]

    key = asyncssh.generate_private_key("ssh-ed25519")
    key.write_private_key(path.with_name("key"))
    path.with_name("key").chmod(0o600)
    ssh_keys.add_ssh_key(pool, COMMAND_LINE, supplier, key.export_public_key().decode())
    trust = ["-o", "StrictHostKeyChecking=accept-new", "-o", f"UserKnownHostsFile={path.with_name('hosts')}"]
    sftp = ["sftp", "-F", "none", "-i", "key", *trust, "-P", settings.sftp_address[1], "-b", "-"]

    return {
        "`datapool submit`": lambda: run(DATAPOOL, "submit", path, "--supplier", supplier),
        "Web form": lambda: run(*browser, *form, f"{settings.url}/upload"),
        "API": lambda: run(*CURL, *post, f"{settings.url}/api/v1/provisions"),
        "FTP": lambda: run(*CURL, *ftp),
        "FTP with TLS": lambda: run(*CURL, "--ssl-reqd", "--cacert", certificate_path(settings), *ftp),
        "SFTP": lambda: run(*sftp, f"{supplier}@127.0.0.1", script=f"put {path.name}"),
    }
