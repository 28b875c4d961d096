"""A real S3-compatible server: SeaweedFS, on loopback only and without telemetry."""

import secrets
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from datapool.servers.programs import program
from tests.service.serving import eventually
from tests.support import reserve_port

_PORTS = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]


@contextmanager
def seaweed(folder):
    """Yields the pool's settings for an empty bucket."""
    import boto3
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError, ClientError

    # First, since installing it may take longer than a port stays reserved.
    weed = program("weed", {"seaweedfs": "4"})
    ports = {name: reserve_port() for name in _PORTS}
    endpoint, access, secret = f"http://127.0.0.1:{ports['s3.port']}", "tests", secrets.token_hex(16)
    command = [
        *(weed, "server", "-s3", f"-dir={folder}"),
        *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3.port.iceberg=0"),
        *("-master.peers=none", "-master.volumeSizeLimitMB=1024", "-volume.max=30", "-volume.minFreeSpace=0"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    keys = {"aws_access_key_id": access, "aws_secret_access_key": secret}
    client = boto3.client(
        "s3", "us-east-1", endpoint_url=endpoint, config=Config(retries={"total_max_attempts": 1}), **keys
    )
    environment = {"HOME": str(folder), "TMPDIR": str(folder)} | {
        name.upper(): value for name, value in keys.items()
    }

    def takes_files():
        assert server.poll() is None, (folder / "log").read_text()[-2000:]
        with suppress(BotoCoreError, ClientError):
            if not client.list_buckets()["Buckets"]:
                client.create_bucket(Bucket="pool")
            return client.put_object(Bucket="pool", Key="ready", Body=b"yes")
        return False

    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log) as server,
    ):
        try:
            eventually(takes_files)
            yield {"s3_url": f"{endpoint}/pool", "s3_access_key": access, "s3_secret_key": secret}
        finally:
            server.kill()
            for port in ports.values():
                for socket in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                    socket.unlink()


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    with seaweed(tmp_path_factory.mktemp("s3")) as settings:
        yield settings


@pytest.fixture
def bucket(s3_server):
    """The settings for an empty store."""
    return s3_server | {"s3_url": f"{s3_server['s3_url']}/{secrets.token_hex(4)}"}
