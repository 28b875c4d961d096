"""How the drop proves who it is: a certificate for FTP and host keys for SFTP, configured or made once."""

import ipaddress
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import asyncssh
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from OpenSSL import SSL

from datapool.database import now
from datapool.errors import PoolError
from datapool.settings import Settings
from datapool.storage import made_once, store_of

CERTIFICATE_LIFETIME = timedelta(days=3650)
# Older ERP libraries do not know Ed25519.
_HOST_KEY_TYPES = ("ssh-ed25519", "ecdsa-sha2-nistp256")


def certificate_path(settings: Settings) -> Path:
    return settings.ftp_certificate or _generated(
        settings, "ftp-certificate.pem", lambda: _self_signed(settings)
    )


def tls_context(settings: Settings) -> SSL.Context:
    key, certificate = _key_path(settings), certificate_path(settings)
    context = SSL.Context(SSL.TLS_SERVER_METHOD)
    context.set_min_proto_version(SSL.TLS1_2_VERSION)
    # Clients resume the control connection's session on each data connection.
    context.set_session_id(b"datapool")
    try:
        context.use_certificate_chain_file(certificate)
        context.use_privatekey_file(key)
        context.check_privatekey()
    except SSL.Error:
        raise PoolError(
            f"{certificate} and {key} cannot be read as a PEM certificate and its key. "
            "Check DATAPOOL_FTP_CERTIFICATE and DATAPOOL_FTP_KEY."
        ) from None
    return context


def host_keys(settings: Settings) -> Sequence[asyncssh.SSHKey]:
    path = settings.sftp_host_key or _generated(
        settings,
        "sftp-host-keys",
        lambda: b"".join(
            asyncssh.generate_private_key(kind).export_private_key() for kind in _HOST_KEY_TYPES
        ),
    )
    with suppress(OSError, ValueError):
        if keys := asyncssh.read_private_key_list(path):
            return keys
    raise PoolError(
        f"{path} cannot be read as a private key without a passphrase. Check DATAPOOL_SFTP_HOST_KEY."
    )


def _key_path(settings: Settings) -> Path:
    if settings.ftp_key and not settings.ftp_certificate:
        raise PoolError("DATAPOOL_FTP_KEY is set without DATAPOOL_FTP_CERTIFICATE. Set both, or neither.")
    return settings.ftp_key or settings.ftp_certificate or _generated(settings, "ftp-key.pem", _new_key)


def _generated(settings: Settings, name: str, make: Callable[[], bytes]) -> Path:
    store = store_of(settings)
    made_once(store, f"keys/{name}", make)
    return store.cached(f"keys/{name}")


def _new_key() -> bytes:
    return ec.generate_private_key(ec.SECP256R1()).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def _self_signed(settings: Settings) -> bytes:
    key = serialization.load_pem_private_key(_key_path(settings).read_bytes(), None)
    assert isinstance(key, ec.EllipticCurvePrivateKey)
    hosts = {urlsplit(settings.url).hostname, settings.ftp_public_address, "localhost", "127.0.0.1", "::1"}
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "datapool")])
    start = now() - timedelta(days=1)
    return (
        x509.CertificateBuilder(
            name, name, key.public_key(), x509.random_serial_number(), start, start + CERTIFICATE_LIFETIME
        )
        .add_extension(x509.SubjectAlternativeName([_name_of(host) for host in hosts if host]), False)
        .sign(key, hashes.SHA256())
        .public_bytes(serialization.Encoding.PEM)
    )


def _name_of(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host.encode("idna").decode())
