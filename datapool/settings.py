"""The pool's settings: each field is the environment variable DATAPOOL_<FIELD>."""

import os
from datetime import date, datetime
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
import platformdirs

from datapool.errors import PoolError

PREFIX = "DATAPOOL_"
Port = Annotated[int, msgspec.Meta(ge=1, le=65535)]
Positive = Annotated[int, msgspec.Meta(ge=1)]
Days = Annotated[int, msgspec.Meta(ge=1, le=36_500)]
Network = IPv4Network | IPv6Network


class Settings(msgspec.Struct, frozen=True, kw_only=True, rename=lambda name: PREFIX + name.upper()):
    home: Path = msgspec.field(default_factory=lambda: platformdirs.user_data_path("datapool"))
    database_url: str | None = None
    redis_url: str | None = None

    store_folder: Path | None = None
    s3_url: Annotated[str, msgspec.Meta(pattern=r"^https?://[^/@?#]+/[^/?#][^?#]*$")] | None = None
    s3_region: str = "us-east-1"
    s3_access_key: str | None = None
    s3_secret_key: str | None = None

    host: str = "127.0.0.1"
    port: Port = 8000
    public_url: str | None = None
    trusted_proxies: Annotated[int, msgspec.Meta(ge=0)] = 0
    secret_key: str | None = None

    drop_host: str | None = None
    ftp_port: Port | None = None
    sftp_port: Port | None = None
    ftp_passive_ports: Annotated[str, msgspec.Meta(pattern=r"^[0-9]{1,5}-[0-9]{1,5}$")] | None = None
    ftp_public_address: str | None = None
    ftp_certificate: Path | None = None
    ftp_key: Path | None = None
    sftp_host_key: Path | None = None

    smtp_url: Annotated[str, msgspec.Meta(pattern=r"^smtp(s|\+starttls)?://.")] | None = None
    mail_from: str = "datapool@localhost"

    allowed_networks: str = ""
    trusted_certificates: Path | None = None

    time_zone: ZoneInfo = ZoneInfo("UTC")
    publish_first: Literal["now", "tomorrow"] = "now"

    workers: Annotated[int, msgspec.Meta(ge=2)] = 2
    cores: Positive = os.cpu_count() or 1
    grace_seconds: Annotated[int, msgspec.Meta(ge=2)] = 5
    skip_unchanged: bool = True

    log_format: Literal["text", "json"] = "text"
    metrics_token: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9._~+/-]{16,}=*$")] | None = None

    keep_history_days: Days = 730
    keep_uploads_days: Days = 730
    keep_rejected_days: Days = 90
    keep_mail_days: Days = 90

    max_upload_bytes: Positive = 2 * 1024**3
    max_drop_bytes: Positive = 20 * 1024**3
    max_queued_provisions: Positive = 500
    max_unpacked_bytes: Positive = 20 * 1024**3
    max_archive_members: Positive = 500_000
    max_table_bytes: Positive = 1024**3
    max_record_bytes: Positive = 32 * 1024**2
    # libxml2 goes past 256 only by dropping its other guards.
    max_nesting_depth: Annotated[int, msgspec.Meta(ge=16, le=256)] = 256

    def __post_init__(self) -> None:
        try:
            _ = self.networks
        except ValueError as error:
            raise ValueError(f"{error} - at `{PREFIX}ALLOWED_NETWORKS`") from None
        if self.trusted_certificates and not self.trusted_certificates.is_file():
            raise ValueError(f"Expected a file - at `{PREFIX}TRUSTED_CERTIFICATES`")
        if self.s3_url and not (self.s3_access_key and self.s3_secret_key):
            raise ValueError(f"{PREFIX}S3_URL needs {PREFIX}S3_ACCESS_KEY and {PREFIX}S3_SECRET_KEY")
        if self.s3_url and self.store_folder:
            raise ValueError(f"A pool has one file store. Set {PREFIX}S3_URL or {PREFIX}STORE_FOLDER")

    @property
    def networks(self) -> list[Network]:
        """Those that the pool may connect to though they are not public."""
        return [ip_network(network) for network in self.allowed_networks.replace(",", " ").split()]

    @property
    def url(self) -> str:
        """Where people reach the pool: e-mails link to it."""
        return (self.public_url or f"http://{self.host}:{self.port}").rstrip("/")

    @property
    def ftp_address(self) -> tuple[str, int]:
        return self.drop_host or self.host, self.ftp_port or self._beside_port(121)

    @property
    def sftp_address(self) -> tuple[str, int]:
        return self.drop_host or self.host, self.sftp_port or self._beside_port(222)

    def _beside_port(self, distance: int) -> int:
        """The drop's ports follow the web's, so that one setting makes room for a second pool."""
        port = self.port if self.port > 1024 else 8000 + self.port
        return port + distance if port + distance <= 65535 else port - distance

    def today(self) -> date:
        return datetime.now(self.time_zone).date()


def load_settings() -> Settings:
    given = {name: value for name, value in os.environ.items() if name.startswith(PREFIX) and value}
    try:
        return msgspec.convert(given, Settings, strict=False, dec_hook=_from_text)
    except msgspec.ValidationError as error:
        raise PoolError(f"A setting is wrong: {str(error).replace('$.', '')}") from None


def _from_text(kind: type, text: str) -> Path | ZoneInfo:
    if kind is Path:
        return Path(text).expanduser().absolute()
    try:
        return ZoneInfo(text)
    except ZoneInfoNotFoundError:
        raise ValueError("Expected a time zone such as Europe/Amsterdam") from None
