import msgspec
import pytest
from msgspec.structs import replace

from datapool.errors import PoolError
from datapool.outbound.remotes import FETCH_SCHEMES, RemoteForm, remote_from
from datapool.settings import Settings
from tests.remotes import CLIENT_KEY

SETTINGS = Settings(secret_key="one key")
KEY = CLIENT_KEY.export_private_key().decode()


def remote(stored=None, **fields):
    form = RemoteForm(**{"address": "sftp://files.example/a.csv", "user": "erp"} | fields)
    return remote_from(SETTINGS, form, FETCH_SCHEMES, stored)


def test_secrets_are_stored_so_that_only_the_pools_key_reads_them():
    made = remote(password=" hush ", private_key=KEY)
    assert not any(secret in msgspec.json.encode(made).decode() for secret in ("hush", KEY.split("\n")[1]))
    assert (made.password(SETTINGS), made.key(SETTINGS)) == (" hush ", KEY.strip())
    with pytest.raises(PoolError, match="secret key has changed"):
        made.password(Settings(secret_key="another"))


def test_stored_secrets_serve_only_the_same_user_on_the_same_server():
    stored = replace(remote(password="hush"), host_key="pinned")
    kept = remote(stored, address="SFTP://Files.example:22/b.csv")
    assert (kept.password(SETTINGS), kept.host_key) == ("hush", "pinned")
    for change in (
        {"address": "sftp://other.example/a.csv"},
        {"address": "sftp://files.example:2222/a.csv"},
        {"address": "ftp://files.example:22/a.csv"},
        {"user": "other"},
        {"forget_host_key": True},
    ):
        with pytest.raises(PoolError, match="Give the password"):
            remote(stored, **change)
    moved = remote(stored, address="sftp://other.example/a.csv", private_key=KEY)
    assert (moved.sealed_password, moved.host_key) == ("", "")
    token = remote(address="https://files.example/a", user="", password="token")
    assert remote(token, address="https://other.example/a", user="").sealed_password == ""


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"address": "files.example/a"}, "must start with https:// or sftp://"),
        ({"address": "http://files.example/a"}, "must start with"),
        ({"address": "ftp://erp:hush@files.example/a"}, "must not hold a user name"),
        ({"address": "ftp://files.example:hush/a"}, "port"),
        ({"address": "ftp:///a"}, "no valid host"),
        ({"address": "ftp://files.example/a%0D%0Ab"}, "line break"),
        ({"address": "ftp://files.example/a?b"}, "%3F"),
        ({"password": "hush\r\nmore"}, "line break"),
        ({"user": ""}, "Give the user name"),
        ({"private_key": CLIENT_KEY.export_public_key().decode()}, "not a private key"),
        ({"private_key": CLIENT_KEY.export_private_key("pkcs8-pem", "hush").decode()}, "passphrase"),
        ({"address": "ftps://files.example/a", "private_key": KEY}, "sftp:// only"),
    ],
)
def test_a_wrong_field_is_named_without_repeating_a_secret(fields, message):
    with pytest.raises(PoolError, match=message) as refusal:
        remote(**{"password": "hush"} | fields)
    assert "hush" not in str(refusal.value)
