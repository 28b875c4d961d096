"""Secrets that the pool must use again, encrypted with a key that is not in the database."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from datapool.accounts.signing import secret_key
from datapool.errors import PoolError
from datapool.settings import Settings


def seal(settings: Settings, secret: str) -> str:
    return _cipher(settings).encrypt(secret.encode()).decode()


def unseal(settings: Settings, sealed: str) -> str:
    try:
        return _cipher(settings).decrypt(sealed).decode()
    except InvalidToken:
        raise PoolError(
            "The stored secret cannot be read, since the pool's secret key has changed. Set it anew."
        ) from None


def _cipher(settings: Settings) -> Fernet:
    derivation = HKDF(SHA256(), length=32, salt=None, info=b"datapool stored secrets")
    return Fernet(urlsafe_b64encode(derivation.derive(secret_key(settings).encode())))
