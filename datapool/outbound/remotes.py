"""A file or folder on another server, and how to sign in there."""

from collections.abc import Sequence
from typing import Annotated

import asyncssh
import msgspec

from datapool.errors import PoolError
from datapool.outbound.urls import Url, parse_url
from datapool.outbound.vault import seal, unseal
from datapool.settings import Settings

PUT_SCHEMES = ("sftp", "ftps", "ftp")
FETCH_SCHEMES = ("https", *PUT_SCHEMES)


class Remote(msgspec.Struct, kw_only=True):
    address: str
    user: str = ""
    sealed_password: str = ""
    sealed_key: str = ""
    # An SFTP server's public key. The first contact sets it, and the scheduler stores it.
    host_key: str = ""

    @property
    def url(self) -> Url:
        return parse_url(self.address)

    @property
    def fingerprint(self) -> str:
        return self.host_key and asyncssh.import_public_key(self.host_key).get_fingerprint()

    def password(self, settings: Settings) -> str:
        return self.sealed_password and unseal(settings, self.sealed_password)

    def key(self, settings: Settings) -> str:
        return self.sealed_key and unseal(settings, self.sealed_key)


class RemoteForm(msgspec.Struct, kw_only=True):
    """With neither a password nor a key, the stored ones stay."""

    address: str = ""
    user: Annotated[str, msgspec.Meta(max_length=200)] = ""
    password: Annotated[str, msgspec.Meta(max_length=2000)] = ""
    private_key: Annotated[str, msgspec.Meta(max_length=8000)] = ""
    forget_host_key: bool = False

    def __repr__(self) -> str:
        return "RemoteForm(...)"


def remote_from(
    settings: Settings, form: RemoteForm, schemes: Sequence[str], stored: Remote | None = None
) -> Remote:
    remote = Remote(address=form.address.strip(), user=form.user.strip())
    url = parse_url(remote.address, schemes)
    _check(form, url)
    if stored and (stored.url.origin != url.origin or form.forget_host_key):
        # Or whoever may edit the address could have the secrets sent to a server of their own.
        stored = None
    if stored:
        remote.host_key = stored.host_key
    if form.password or form.private_key:
        remote.sealed_password = form.password and seal(settings, form.password)
        remote.sealed_key = form.private_key and seal(settings, form.private_key.strip())
    elif stored and stored.user == remote.user:
        remote.sealed_password, remote.sealed_key = stored.sealed_password, stored.sealed_key
    elif remote.user not in ("", "anonymous"):
        raise PoolError("Give the password or the key. A stored one only serves the same user and server.")
    return remote


def _check(form: RemoteForm, url: Url) -> None:
    scheme = url.origin.scheme
    if not (form.user.strip() + form.password).isprintable():
        raise PoolError("The user name or the password holds a line break or another invisible character.")
    if url.query and scheme != "https":
        raise PoolError("Write a question mark in a path as %3F.")
    if not form.user.strip() and (scheme == "sftp" or (form.password and scheme != "https")):
        raise PoolError("Give the user name.")
    if not form.user.strip() and not form.password.isascii():
        raise PoolError("A token has only ASCII characters. For a password, give the user name too.")
    if form.private_key and scheme != "sftp":
        raise PoolError("A private key is for sftp:// only.")
    if form.private_key:
        try:
            asyncssh.import_private_key(form.private_key.strip())
        except ValueError:
            raise PoolError(
                "That is not a private key in OpenSSH or PEM form without a passphrase."
            ) from None
