"""Signing in to FTP and SFTP."""

from copy import copy

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from datapool.accounts import ssh_keys, tokens, users
from datapool.accounts.actors import COMMAND_LINE
from datapool.accounts.machines import actor_by_password, actor_by_ssh_key
from datapool.errors import Conflict, PoolError
from tests.accounts.keys import KEY, public

HERE, ELSEWHERE = "192.0.2.1", "192.0.2.2"


def test_the_password_is_a_token_of_that_very_supplier(pool, acme, rival):
    users.add_user(pool, COMMAND_LINE, "a@acme.example", "reviewer", "acme")
    actor = actor_by_password(pool, "acme", tokens.add_token(pool, COMMAND_LINE, supplier="acme"), HERE)
    assert (actor.supplier_id, actor.role) == (acme.id, "uploader")
    for owner in ({"supplier": "rival"}, {"consumer": "Shop"}, {"user": "a@acme.example"}):
        assert actor_by_password(pool, "acme", tokens.add_token(pool, COMMAND_LINE, **owner), HERE) is None
    assert actor_by_password(pool, "\0\udc80", "\0\udc80", HERE) is None


@pytest.mark.parametrize(
    ("guesser", "neighbour"), [(ELSEWHERE, f"::ffff:{ELSEWHERE}"), ("2001:db8::1", "2001:db8::2")]
)
def test_wrong_guesses_bar_only_the_address_that_made_them(pool, acme, guesser, neighbour):
    token = tokens.add_token(pool, COMMAND_LINE, supplier="acme")
    for _ in range(10):
        assert actor_by_password(pool, "acme", token, guesser)
        assert not actor_by_password(pool, "acme", "wrong", guesser)
    assert not actor_by_password(pool, "acme", token, neighbour)
    assert actor_by_password(pool, "acme", token, HERE)


@pytest.mark.parametrize(
    "key", [KEY, ec.generate_private_key(ec.SECP256R1()), rsa.generate_private_key(65537, 2048)]
)
def test_a_key_opens_its_own_supplier_until_it_is_removed(pool, acme, rival, key):
    added = ssh_keys.add_ssh_key(pool, COMMAND_LINE, "acme", f" {public(key)} erp at night\r\n")
    assert added.note == "erp at night"
    with pytest.raises(Conflict):
        ssh_keys.add_ssh_key(pool, COMMAND_LINE, "acme", public(key))
    assert actor_by_ssh_key(pool, "acme", public(key), HERE).supplier_id == acme.id
    assert not any(actor_by_ssh_key(pool, code, public(key), HERE) for code in ("rival", "\0"))
    ssh_keys.remove_ssh_key(pool, COMMAND_LINE, "acme", added.fingerprint)
    assert not actor_by_ssh_key(pool, "acme", public(key), HERE)


def test_a_client_may_offer_its_other_keys_first_but_not_without_end(pool, acme):
    ssh_keys.add_ssh_key(pool, COMMAND_LINE, "acme", public(KEY))
    for count, admitted in ((20, True), (280, False)):
        assert not any(actor_by_ssh_key(pool, "acme", "another key", HERE) for _ in range(count))
        assert bool(actor_by_ssh_key(pool, "acme", public(KEY), HERE)) == admitted


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (KEY.private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption()).decode(), "a private key"),
        ("PuTTY-User-Key-File-3: ssh-ed25519\nEncryption: none", "a private key"),
        ("---- BEGIN SSH2 PUBLIC KEY ----\nAAAA", "SSH2 format"),
        (f"{public(KEY)}\n{public(KEY)}", "more than one line"),
        (public(KEY)[:-8], "damaged"),
        (public(rsa.generate_private_key(65537, 1024)), "2048 bits"),
        ("", "starts with"),
    ],
    ids=range(7),
)
def test_what_is_no_usable_public_key_is_named(text, cause):
    with pytest.raises(PoolError, match=cause):
        ssh_keys.read_key(text)


def test_attempts_are_still_limited_while_redis_is_away(pool, acme, tmp_path):
    token = tokens.add_token(pool, COMMAND_LINE, supplier="acme")
    alone = copy(pool)
    alone.redis = Redis(unix_socket_path=str(tmp_path / "gone"), retry=Retry(NoBackoff(), 0))
    assert actor_by_password(alone, "acme", token, HERE)
    assert not any(actor_by_password(alone, "acme", guess, HERE) for guess in [*["wrong"] * 10, token])
