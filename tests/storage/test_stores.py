"""Both kinds of store, and what is built on them."""

import os
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest

from datapool.accounts.actors import COMMAND_LINE, Actor
from datapool.database import now
from datapool.drop.folder import open_folder
from datapool.errors import Conflict, PoolError, StoreError
from datapool.pool import Pool
from datapool.provisions import intake, queries
from datapool.reference import Reference, adding
from datapool.service.roles import tidy
from datapool.settings import Settings, load_settings
from datapool.storage import FolderStore, content_of, made_once, store_of
from datapool.storage.store import scratch_file
from datapool.storage.uploads import Upload, upload_key
from tests.catalogues import article, catalogue, media
from tests.parcels import packed, picture
from tests.reference_files import add, release
from tests.service.serving import as_environment
from tests.support import let_the_pause_pass


@pytest.fixture(params=["folder", "bucket"])
def homes(request, tmp_path):
    """The settings of two machines that share a store."""
    in_folder = request.param == "folder"
    shared = {"store_folder": tmp_path / "store"} if in_folder else request.getfixturevalue("bucket")
    return [Settings(home=tmp_path / name, **shared) for name in ("one", "other")]


@pytest.fixture
def pools(pool, homes):
    pools = [Pool(settings, pool.addresses) for settings in homes]
    yield pools
    for one in pools:
        one.engine.dispose()


@pytest.fixture
def connect(pools, acme):
    actor = Actor("a machine", "uploader", acme.id)
    return lambda machine: open_folder(pools[machine], "acme", lambda _: actor, "::1")


def delivered(pool):
    provisions = queries.list_provisions(pool, COMMAND_LINE)
    return [content_of(pool.store, queries.uploaded_file(one)) for one in provisions]


def test_a_folder_that_cannot_be_read_does_not_pass_for_an_empty_one(tmp_path):
    (tmp_path / "reference").symlink_to("reference")
    with pytest.raises(OSError, match="symbolic links"):
        list(FolderStore(tmp_path).list("reference"))


def test_a_store_puts_lists_copies_and_deletes(homes, tmp_path):
    one, other = map(store_of, homes)
    odd = "a/b/.Zoë's 100% + more?#"
    (large := tmp_path / "large").write_bytes(bytes(range(256)) * 40_000)  # Sent in several parts.
    one.put("a/large", large)
    one.put(odd, b"first")
    before = other.find(odd)
    one.put(odd, b"later")
    one.add(odd, b"ignored")
    one.copy("a/large", "ab/copy")
    one.delete("a/large")
    one.delete("a/large")

    [listed] = other.list("a")
    assert (listed.key, listed.size, listed.version) == (odd, 5, other.find(odd).version)
    assert listed.version != before.version and abs(listed.modified - now()) < timedelta(minutes=1)
    assert content_of(other, odd) == other.cached(odd).read_bytes() == b"later"
    with other.local("ab/copy") as path:
        assert path.read_bytes() == large.read_bytes()
    assert other.find("a/large") is other.find("a") is None and not list(other.list("c"))
    for read in (other.open, other.cached, lambda key: other.local(key).__enter__()):
        with pytest.raises(FileNotFoundError):
            read("a/large")


def test_a_power_cut_loses_no_name_of_a_file_that_a_folder_has_taken(tmp_path, monkeypatch):
    store, on_disk, fsync = FolderStore(tmp_path / "store"), set(), os.fsync

    def noting_names(descriptor):
        fsync(descriptor)
        if stat.S_ISDIR((status := os.fstat(descriptor)).st_mode):
            on_disk.update((status.st_ino, entry.name) for entry in os.scandir(descriptor))

    monkeypatch.setattr(os, "fsync", noting_names)
    (source := tmp_path / "source").write_bytes(b"content")
    with scratch_file(store) as scratch:
        scratch.write_bytes(b"content")
        for key, content in {"a/b/bytes": b"content", "c/d/file": source, "e/f/scratch": scratch}.items():
            store.put(key, content)
    store.add("g/h/added", b"content")
    store.copy("g/h/added", "i/j/copy")

    assert [
        path for path in store.root.rglob("*") if (path.parent.stat().st_ino, path.name) not in on_disk
    ] == []
    assert (tmp_path.stat().st_ino, "store") in on_disk


def test_a_bucket_that_breaks_off_in_the_middle_of_a_file_has_failed(start_server, tmp_path):
    def half(reply):
        reply.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\nhalf")
        reply.close_connection = True

    (server := start_server("http")).routes["/pool/key"] = half
    store = store_of(Settings(home=tmp_path, s3_url=server.url("pool"), s3_access_key="a", s3_secret_key="b"))
    with pytest.raises(StoreError):
        content_of(store, "key")


def test_of_those_who_make_a_secret_together_one_wins(homes):
    with ThreadPoolExecutor(8) as threads:
        made = threads.map(lambda n: made_once(store_of(homes[n % 2]), "key", f"{n}".encode), range(8))
    assert len(set(made)) == 1


def test_reference_data_follows_changes_made_elsewhere(homes):
    one, other = map(store_of, homes)
    add(one, release("Lamp"))
    model = Reference(other).etim("10.0")
    assert model and Reference(other).etim("10.0") is model
    label = add(one, release("Luminaire"))
    assert Reference(other).labels == [label]
    adding.remove(one, label.name)
    assert Reference(other).labels == []
    other.remove_leftovers(now() + timedelta(minutes=1))
    assert not [path for path in homes[1].home.rglob("*") if path.is_file()]


def test_a_repeat_is_known_and_an_upload_in_doubt_is_cleared_up_from_another_machine(pools, acme):
    def submit(pool, content):
        with closing(Upload(pool.settings)) as upload:
            upload.file.write(content)
            return intake.submit(pool, COMMAND_LINE, "acme", upload, "a", idempotency_key="key").id

    assert submit(pools[0], b"one") == submit(pools[1], b"one")
    with pytest.raises(intake.KeyReused):
        submit(pools[1], b"on")
    with closing(Upload(pools[0].settings)) as lost, pytest.raises(ConnectionError), lost.keep():
        raise ConnectionError

    tidy(pools[1])
    assert pools[1].store.find(upload_key(lost.key))
    intake.remove_abandoned(pools[1], now() + timedelta(minutes=1))
    assert len([*pools[1].store.list("uploads"), *pools[1].store.list("incoming")]) == 1
    assert delivered(pools[1]) == [b"one"]


def test_a_partial_file_is_resumed_and_renamed_on_other_machines(connect, pools):
    broken = connect(0).receive("a.part")
    broken.write(0, b"one ")
    early = connect(1)
    early.find("a.part")
    broken.write(4, b"two ")
    broken.close()
    with pytest.raises(Conflict, match="changed since you asked"):
        early.append("a.part")

    for machine, more in ((1, b"three "), (0, b"four")):
        size = (folder := connect(machine)).find("a.part").size
        (transfer := folder.append("a.part")).write(size, more)
        transfer.finish()
    connect(1).rename("a.part", "a")
    assert delivered(pools[0]) == [b"one two three four"]
    assert [item.name for item in connect(0).items("/")] == ["default", "reports"]


def test_a_partial_file_that_is_replaced_or_broken_off_is_not_delivered(connect, pools):
    stale, newer = connect(0).receive("a.part"), connect(1).receive("a.part")
    stale.write(0, b"stale")
    newer.write(0, b"half")
    with pytest.raises(Conflict, match="has replaced"):
        stale.finish()
    newer.finish()
    resumed = connect(0).append("a.part")
    with pytest.raises(Conflict, match="did not end properly"):
        connect(1).rename("a.part", "a")
    resumed.close()
    assert delivered(pools[0]) == []


def test_a_provision_waits_out_a_store_that_fails(acme, configure, bucket, monkeypatch):
    configure(**bucket)
    provision = acme.upload(
        packed({"a.xml": catalogue(article("A", media("a.png"))), "a.png": picture("red")})
    )
    working = acme.pool.store

    configure(s3_secret_key="wrong")
    with pytest.raises(StoreError, match="file store at http"):
        acme.upload(catalogue(article("B")))
    with pytest.raises(StoreError):
        acme.settle(provision)
    assert [one.state for one in queries.list_provisions(acme.pool, COMMAND_LINE)] == ["queued"]

    refusing = acme.pool.store
    configure(**bucket)
    with monkeypatch.context() as full:
        full.setattr(working, "put", refusing.put)
        for _ in range(4):
            with pytest.raises(StoreError):
                acme.settle(provision)
            let_the_pause_pass(acme.pool)
    assert acme.settle(provision).state == "staged"


@pytest.mark.parametrize(
    ("settings", "refusal"),
    [
        ({"s3_url": "http://127.0.0.1/pool"}, "needs DATAPOOL_S3_ACCESS_KEY"),
        ({"s3_url": "http://127.0.0.1"}, "DATAPOOL_S3_URL"),
        (
            {"s3_url": "http://127.0.0.1/a", "s3_access_key": 1, "s3_secret_key": 1, "store_folder": 1},
            "one file store",
        ),
    ],
)
def test_a_store_that_is_set_by_halves_is_refused(monkeypatch, settings, refusal):
    for name, value in as_environment(**settings).items():
        monkeypatch.setenv(name, value)
    with pytest.raises(PoolError, match=refusal):
        load_settings()
