"""What is left when a process ends between two steps, and the drop's settings."""

from datetime import timedelta
from functools import partial

import pytest

from datapool.accounts.actors import COMMAND_LINE, Actor
from datapool.accounts.machines import actor_by_password
from datapool.accounts.tokens import revoke_token
from datapool.database import now
from datapool.drop import keys, shelf
from datapool.drop.folder import open_folder
from datapool.errors import Conflict, PoolError
from datapool.provisions import intake, queries
from datapool.reports.emails import present_report
from datapool.settings import Settings
from datapool.storage.uploads import Upload, upload_key
from tests.catalogues import article, catalogue


@pytest.fixture
def connect(drop, acme):
    return lambda: open_folder(drop.pool, "acme", lambda _: Actor("a machine", "uploader", acme.id), "::1")


def put(folder, name, content):
    transfer = folder.receive(name)
    transfer.write(0, content)
    transfer.finish()


def test_a_client_that_was_never_told_can_send_again(drop, connect, configure):
    put(connect(), "a.xml", b"one")
    configure(max_queued_provisions=1)
    put(connect(), "a.xml", b"one")
    assert drop.delivered() == [("a.xml", b"one")]
    configure(max_queued_provisions=2)
    put(connect(), "a.xml", b"two")
    assert drop.delivered() == [("a.xml", b"one"), ("a.xml", b"two")]


def test_a_rename_that_is_cut_short_neither_doubles_nor_changes_the_file(drop, connect, monkeypatch):
    put(connect(), "a.part", b"one")
    for _ in range(2):
        with monkeypatch.context() as killed:
            killed.setattr(shelf.Shelf, "remove", lambda *_: None)
            connect().rename("a.part", "a")
    with pytest.raises(Conflict, match="cannot be resumed"):
        connect().append("a.part")
    assert drop.delivered() == [("a", b"one")]


def test_a_broken_partial_file_cannot_be_renamed(drop, connect):
    transfer = connect().receive("a.part")
    transfer.write(0, b"half")
    with pytest.raises(Conflict, match="still writing"):
        connect().append("a.part")
    transfer.close()
    with pytest.raises(Conflict, match="did not end properly"):
        connect().rename("a.part", "a")
    assert drop.delivered() == []


def test_a_renamed_file_is_not_copied(drop, connect):
    put(connect(), "a.part", b"one")
    [inode] = [path.stat().st_ino for path in drop.pool.settings.home.glob("drop/*/*/*")]
    connect().rename("a.part", "a")
    [provision] = queries.list_provisions(drop.pool, COMMAND_LINE)
    stored = drop.pool.store.cached(queries.uploaded_file(provision)).stat()
    assert (stored.st_ino, stored.st_nlink) == (inode, 1)


def test_what_is_abandoned_goes_and_what_was_committed_stays(drop, connect, pool):
    put(connect(), "a.part", b"one")
    uncommitted, committed = Upload(pool.settings), Upload(pool.settings)
    with pytest.raises(ConnectionError), uncommitted.keep():
        raise ConnectionError
    uncommitted.close()
    intake.submit(pool, COMMAND_LINE, "acme", committed, "kept")

    for hours, left in ((-1, 3), (1, 0)):
        intake.remove_abandoned(pool, now() + timedelta(hours=hours))
        shelf.remove_abandoned(pool.store, now() + timedelta(hours=hours))
        assert len([*pool.settings.home.glob("incoming/*"), *pool.settings.home.glob("drop/*/*/*")]) == left
    assert not pool.store.find(upload_key(uncommitted.key))
    assert drop.delivered() == [("kept", b"")]


def test_every_state_has_a_report(acme, pool):
    published = acme.publish(catalogue(article("A"), article("B"), article("C")))
    provisions = {
        "is published": published,
        "failed": acme.submit("<broken"),
        "was rejected": acme.reject(acme.submit(catalogue(article("A")))),
        "is approved": acme.approve(acme.as_delivered(acme.submit(catalogue(article("A")))), "tomorrow"),
    }
    for headline, provision in provisions.items():
        assert f"Provision {provision.id} {headline}" in present_report(pool, provision)


def test_keys_are_made_once_or_configured(tmp_path):
    own = Settings(home=tmp_path / "own")
    keys.tls_context(own)
    certificate, host_keys = keys.certificate_path(own), keys.host_keys(own)
    first = certificate.read_bytes()
    keys.tls_context(own)
    assert (certificate.read_bytes(), keys.host_keys(own)) == (first, host_keys)
    assert {path.stat().st_mode & 0o077 for path in certificate.parent.iterdir()} == {0}

    configured = Settings(
        home=tmp_path / "other",
        ftp_certificate=certificate,
        ftp_key=certificate.with_name("ftp-key.pem"),
        sftp_host_key=certificate.with_name("sftp-host-keys"),
    )
    keys.tls_context(configured)
    assert keys.host_keys(configured) == host_keys and not configured.home.exists()
    with pytest.raises(PoolError, match="DATAPOOL_FTP_KEY"):
        keys.tls_context(Settings(home=tmp_path, ftp_certificate=certificate))
    with pytest.raises(PoolError, match="DATAPOOL_SFTP_HOST_KEY"):
        keys.host_keys(Settings(home=tmp_path, sftp_host_key=certificate))


def test_the_drop_ports_follow_the_web_port():
    pools = [Settings(port=port) for port in (8000, 8001, 80, 65535)]
    ports = [(one.ftp_address[1], one.sftp_address[1]) for one in pools]
    assert ports == [(8121, 8222), (8122, 8223), (8201, 8302), (65414, 65313)]


@pytest.mark.parametrize("name", ["a.xml.tmp", "A.TMP", ".in.a.xml.", ".in.a.xml"])
def test_a_temporary_name_waits_for_its_rename(drop, connect, name):
    put(folder := connect(), name, b"one")
    assert drop.delivered() == []
    folder.rename(name, "a.xml")
    assert drop.delivered() == [("a.xml", b"one")]


def test_wrong_sign_ins_beside_it_do_not_end_an_open_connection(drop, pool):
    sign_in = partial(actor_by_password, pool, "acme", drop.token)
    folder = open_folder(pool, "acme", sign_in, "::1")
    for _ in range(10):
        actor_by_password(pool, "acme", "wrong", "::1")
    assert not open_folder(pool, "acme", sign_in, "::1")
    put(folder, "a.xml", b"one")
    assert drop.delivered() == [("a.xml", b"one")]
    revoke_token(pool, COMMAND_LINE, drop.token)
    with pytest.raises(PoolError, match="no longer signed in"):
        put(folder, "b.xml", b"two")
