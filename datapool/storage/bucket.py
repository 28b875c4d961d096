"""The store as a bucket on an S3-compatible server. Whatever needs a real file gets a copy in the home."""

import io
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import urlsplit

import boto3
from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from datapool.errors import StoreError
from datapool.settings import Settings
from datapool.storage.folder import FolderStore
from datapool.storage.store import Stored, scratch_file

_CONFIG = Config(
    connect_timeout=5,
    read_timeout=60,
    retries={"mode": "standard", "total_max_attempts": 3},
    max_pool_connections=32,
    s3={"addressing_style": "path"},
    # Several compatible servers refuse the checksums that boto3 would add.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)
# Loading the description of S3 takes a session a tenth of a second, and forked processes inherit it.
_session = cache(boto3.Session)
# Its clients are thread-safe, but it is not.
_using_session = threading.Lock()


class BucketStore:
    def __init__(self, settings: Settings) -> None:
        url = urlsplit(settings.s3_url or "")
        self._settings, self._endpoint = settings, f"{url.scheme}://{url.netloc}"
        self._bucket, _, prefix = url.path.strip("/").partition("/")
        self._prefix = prefix and f"{prefix}/"
        self._copies = FolderStore(settings.home / "copies")
        self.workspace = self._copies.workspace
        self._clients = {os.getpid(): self._connect()}

    def put(self, key: str, content: bytes | Path) -> None:
        with self._client(key) as client:
            if isinstance(content, Path):
                client.upload_file(str(content), **self._object(key))
            else:
                client.put_object(Body=content, **self._object(key))

    def add(self, key: str, content: bytes) -> None:
        with suppress(FileExistsError), self._client(key) as client:
            client.put_object(Body=content, IfNoneMatch="*", **self._object(key))

    def copy(self, key: str, new_key: str) -> None:
        with self._client(key) as client:
            client.copy(self._object(key), **self._object(new_key))

    def open(self, key: str) -> BinaryIO:
        with self._client(key) as client:
            return io.BufferedReader(_Download(client.get_object(**self._object(key))["Body"], key))

    @contextmanager
    def local(self, key: str) -> Iterator[Path]:
        with scratch_file(self) as path:
            with self._client(key) as client:
                client.download_file(Filename=str(path), **self._object(key))
            yield path

    def cached(self, key: str) -> Path:
        if not (stored := self.find(key)):
            raise FileNotFoundError(f"The file store has no {key}.")
        name = f"{key}.{stored.version}"
        with suppress(FileNotFoundError):
            os.utime(path := self._copies.cached(name))
            return path
        with self.local(key) as fetched:
            self._copies.put(name, fetched)
        return self._copies.cached(name)

    def find(self, key: str) -> Stored | None:
        with suppress(FileNotFoundError), self._client(key) as client:
            head = client.head_object(**self._object(key))
            return _stored(key, head["ContentLength"], head)
        return None

    def list(self, folder: str) -> Iterator[Stored]:
        with self._client(folder) as client:
            pages = client.get_paginator("list_objects_v2")
            for page in pages.paginate(Bucket=self._bucket, Prefix=f"{self._prefix}{folder}/"):
                for item in page.get("Contents", ()):
                    if not item["Key"].endswith("/"):  # How some tools mark a folder.
                        yield _stored(item["Key"].removeprefix(self._prefix), item["Size"], item)

    def delete(self, key: str) -> None:
        with suppress(FileNotFoundError), self._client(key) as client:
            client.delete_object(**self._object(key))

    def remove_leftovers(self, before: datetime) -> None:
        for copy in self._copies.list("."):
            if copy.modified < before:
                self._copies.delete(copy.key)

    def _object(self, key: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._prefix + key}

    def _connect(self) -> Any:
        """With the keys given, boto3 does not ask the machine or its cloud for any."""
        with _using_session:
            return _session().client(
                "s3",
                endpoint_url=self._endpoint,
                region_name=self._settings.s3_region,
                aws_access_key_id=self._settings.s3_access_key,
                aws_secret_access_key=self._settings.s3_secret_key,
                config=_CONFIG,
            )

    @contextmanager
    def _client(self, key: str) -> Iterator[Any]:
        # A forked child must not speak on its parent's connections.
        if os.getpid() not in self._clients:
            self._clients[os.getpid()] = self._connect()
        try:
            yield self._clients[os.getpid()]
        except (ClientError, BotoCoreError, Boto3Error) as error:
            code = error.response["Error"].get("Code") if isinstance(error, ClientError) else None
            if code in ("404", "NoSuchKey"):
                raise FileNotFoundError(f"The file store has no {key}.") from None
            if code == "PreconditionFailed":
                raise FileExistsError(key) from None
            raise StoreError(f"The file store at {self._settings.s3_url} failed: {error}") from None


class _Download(io.RawIOBase):
    """botocore's own stream fails with errors of several libraries, of which none is an OSError."""

    def __init__(self, body: Any, key: str) -> None:
        self._body, self._key = body, key

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            block = self._body.read(len(buffer))
        except Exception as error:
            raise StoreError(f"The file store broke off while sending {self._key}: {error}") from None
        buffer[: len(block)] = block
        return len(block)

    def close(self) -> None:
        self._body.close()
        super().close()


def _stored(key: str, size: int, about: dict[str, Any]) -> Stored:
    return Stored(key, size, about["LastModified"], about["ETag"].strip('"'))
