import io
import stat
import tracemalloc
from datetime import timedelta

import msgspec
import psycopg
import pytest

from datapool import samples
from datapool.accounts.actors import COMMAND_LINE
from datapool.accounts.signing import secret_key
from datapool.backups import aftermath, archive, making, tables
from datapool.backups.contents import FILES, MANIFEST
from datapool.backups.making import back_up
from datapool.backups.restoring import restore
from datapool.consumers import grants
from datapool.consumers.catalogue import Query, find_records
from datapool.consumers.changes import ChangeFilter
from datapool.consumers.walks import walk_at
from datapool.drop import keys
from datapool.errors import CursorGone, PoolError
from datapool.outbound.vault import unseal
from datapool.provisions.reference_data import add_reference
from datapool.reports import outbox
from datapool.retention import pruning
from datapool.service.agreement import Agreement, Secret
from datapool.storage import content_of
from datapool.storage.identity import claim_store, require_own_store
from datapool.storage.uploads import upload_key
from datapool.webhooks import managing
from tests.catalogues import article, catalogue, media, update
from tests.cli.running import run
from tests.consumers.following import Follower, Poller, master
from tests.databases import FIRST_RELEASE, first_release
from tests.exports.test_sending import FileFollower
from tests.parcels import packed, picture
from tests.retention.ageing import let_pass
from tests.support import Supplier, counts

AWKWARD = "Tab&#9;, \\N, \\. and ü"
SCHEMA = """
    SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
    UNION ALL SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint
    WHERE connamespace = 'public'::regnamespace
"""


def with_picture(colour, *more):
    data = catalogue(article("A", media("a.png"), text=AWKWARD), article("B"), *more)
    return packed({"data.xml": data, "a.png": picture(colour)})


def tables_of(pool):
    with pool.connect() as connection:
        names = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
        found = {name: set(connection.execute(f"SELECT t::text FROM {name} t")) for (name,) in names}
        return found | {"schema": set(connection.execute(SCHEMA))}


def files_of(pool):
    folders = ("uploads", "media", "reference", "exports", "keys")
    return {one.key: content_of(pool.store, one.key) for name in folders for one in pool.store.list(name)}


@pytest.fixture
def small(pool, acme, tmp_path):
    acme.publish(with_picture("red"))
    back_up(pool, tmp_path / "small")
    return tmp_path / "small"


@pytest.mark.parametrize("on_s3", [False, True], ids=["folder", "s3"])
def test_the_restored_pool_has_every_row_and_file_and_goes_on(
    new_pool, tmp_path, monkeypatch, request, on_s3
):
    monkeypatch.setattr(archive, "PART_BYTES", 500)
    stores = [{}, {}]
    if on_s3:
        bucket = request.getfixturevalue("bucket")
        stores = [bucket | {"s3_url": f"{bucket['s3_url']}/{name}"} for name in ("old", "new")]
    old, new = (new_pool(**store) for store in stores)
    claim_store(old)
    keys.host_keys(old.settings)
    add_reference(old, COMMAND_LINE, io.BytesIO(samples.model_zip()), "model.zip", samples.MODEL_RELEASE)
    acme = Supplier(old, "acme")
    acme.publish(with_picture("red"))
    staged, queued = acme.submit(with_picture("blue", article("C"))), acme.upload(update(article("D")))

    made, restored = back_up(old, tmp_path / "backup"), restore(new, tmp_path / "backup")

    assert made == restored and made.files == len(files_of(old)) == 7
    assert stat.S_IMODE((tmp_path / "backup").stat().st_mode) == 0o600
    before, after = tables_of(old), tables_of(new)
    assert before.pop("file_store") != after.pop("file_store")
    for table in ("positions", "audit_log"):
        assert before[table] < after[table] and len(after.pop(table) - before.pop(table)) == 1
    assert (after, files_of(new)) == (before, files_of(old))
    assert secret_key(new.settings) == secret_key(old.settings)
    require_own_store(new)

    acme = Supplier.of(new, "acme")
    acme.approve(staged)
    acme.approve(acme.settle(queued))
    again = acme.publish(with_picture("blue", article("C"), article("D"), article("E")))
    assert (counts(again, "article"), again.id > queued.id + 1000) == ({"new": 1, "unchanged": 4}, True)
    assert list(acme.articles()) == list("ABCDE")


def test_a_backup_is_of_one_moment_whatever_is_published_and_pruned_meanwhile(
    pool, acme, new_pool, tmp_path, monkeypatch
):
    first = acme.publish(with_picture("red"))
    before, add_tables = acme.records(), making.add_tables

    def meanwhile(*arguments):
        acme.publish(with_picture("blue", article("C")))
        let_pass(pool, days=800)
        counts, finished = pruning.prune(pool)
        assert counts["versions"] and not finished
        return add_tables(*arguments)

    monkeypatch.setattr(making, "add_tables", meanwhile)
    assert back_up(pool, tmp_path / "backup").missing == []
    restore(new := new_pool(), tmp_path / "backup")

    assert Supplier.of(new, "acme").records() == before
    assert picture("red") in files_of(new).values() and upload_key(first.file_key) in files_of(new)


def test_no_reader_keeps_what_the_pool_has_lost_unawares(pool, acme, new_pool, tmp_path, start_server):
    files, late = FileFollower(pool, start_server("ftp")), Follower(pool, "A late shop")
    early = Follower(pool, actor=late.actor)
    poller = Poller(pool, late.actor)
    webhook, secret = managing.add_webhook(pool, late.actor, "https://shop.invalid/", ChangeFilter())
    acme.publish(catalogue(article("A"), article("B")))
    early.catch_up()
    files.follow()
    back_up(pool, tmp_path / "backup")
    acme.publish(update(article("A", text="Lost"), article("Lost")))
    late.catch_up()
    poller.catch_up()

    restore(new := new_pool(), tmp_path / "backup")

    early.pool = late.pool = poller.pool = files.pool = new
    assert (len(files.follow()), files.follow()) == (4, [])
    for number in "CD":
        with pytest.raises(CursorGone, match="newer than this pool's data"):
            late.read()
        poller.catch_up()
        early.catch_up()
        assert early.copy == poller.copy == master(new, late.actor)
        assert not walk_at(
            new, late.actor, Query(modified_since=min(poller.watermarks.values())), None
        ).resets
        Supplier.of(new, "acme").publish(update(article(number)))
    webhook = managing.get_webhook(new, late.actor, webhook.id)
    assert (webhook.state, unseal(new.settings, webhook.sealed_secret)) == ("suspended", secret)
    told = [mail for mail in outbox.mailbox(new, COMMAND_LINE) if "restored from a backup" in mail.text]
    assert len(told) == 2


def test_a_poller_drops_the_suppliers_that_it_first_saw_after_the_backup(pool, acme, new_pool, tmp_path):
    shop, hidden = Follower(pool), Supplier(pool, "hidden")
    grants.set_visibility(pool, COMMAND_LINE, "hidden", named_only=True)
    for supplier in (acme, hidden):
        supplier.publish(catalogue(article("A")))
    back_up(pool, tmp_path / "backup")
    shop.granted(hidden)
    Supplier(pool, "newcomer").publish(catalogue(article("N")))
    (poller := Poller(pool, shop.actor)).catch_up()

    restore(new := new_pool(), tmp_path / "backup")

    poller.pool = new
    poller.catch_up()
    assert poller.copy == master(new, shop.actor) != {}
    assert not walk_at(new, shop.actor, Query(modified_since=min(poller.watermarks.values())), None).reset_all


def test_no_id_is_given_out_again_and_a_search_finds_both_sides_of_the_gap(
    pool, acme, small, new_pool, monkeypatch
):
    a_year_later = aftermath.now() + timedelta(days=365)
    monkeypatch.setattr(aftermath, "now", lambda: a_year_later)
    acme.publish(update(article("Lost")))
    managing.add_webhook(pool, Follower(pool).actor, "https://shop.invalid/", ChangeFilter())
    with pool.connect() as connection:
        given = tables.sequences(connection)

    restore(new := new_pool(), small)

    with new.connect() as connection:
        skipped = tables.sequences(connection)
    assert [name for name, last in given.items() if skipped.get(name, 0) < last] == []
    Supplier.of(new, "acme").publish(update(article("C")))
    found = find_records(new, COMMAND_LINE, Query("article", q="maker")).items
    assert [one.record.number for one in found] == ["A", "B", "C"]
    assert given["pool_ids"] + 10**13 < found[-1].id < 2**53


def test_an_older_backup_is_migrated(pool, new_pool, tmp_path):
    url, files = first_release(pool)
    with archive.writing(tmp_path / "backup") as add, psycopg.connect(url) as connection:
        manifest = making.manifest_of(connection, "its key")
        add(MANIFEST, [msgspec.json.encode(manifest)])
        making.add_tables(add, connection, manifest)
        for key, content in files.items():
            add(FILES + key, [content])

    restore(new := new_pool(), tmp_path / "backup")

    acme = Supplier.of(new, "acme")
    assert (manifest.revision, acme.records(), files_of(new)) == ("0001", FIRST_RELEASE["export"], files)
    assert tables_of(new)["schema"] == tables_of(pool)["schema"]


def test_what_cannot_be_restored_is_refused_and_leaves_the_pool_empty(small, new_pool, tmp_path, monkeypatch):
    new, whole, path = new_pool(), small.read_bytes(), tmp_path / "other"

    def refused(message, backup=path, into=new):
        with pytest.raises((PoolError, OSError), match=message):
            restore(into, backup)
        path.unlink(missing_ok=True)

    def rewrite(*more, **changes):
        with archive.reading(small) as entries, archive.writing(path) as add:
            manifest = msgspec.json.decode(b"".join(next(entries)[1]))
            add(MANIFEST, [msgspec.json.encode(manifest | changes)])
            for entry in (*((name, list(chunks)) for name, chunks in entries), *more):
                add(*entry)

    middle = len(whole) // 2
    flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
    for content in (b"", b"text" * 99, whole[:-1], whole[:-40], whole[:middle], flipped, whole + b"\n"):
        path.write_bytes(content)
        refused("damaged or cut off")
    for change in ({"revision": "9999"}, {"format": 2, "columns": 0}):
        rewrite(**change)
        refused("newer datapool")
    rewrite(("files/media/../../outside", [b""]))
    refused("no file of a pool")
    with monkeypatch.context() as patch:
        patch.setattr(new, "settings", msgspec.structs.replace(new.settings, secret_key="another"))
        refused("not the key of this backup", small)
    (service := Agreement(new, [Secret("SECRET_KEY", b"any")])).hold()
    refused("is running", small)
    service.close()
    new.store.put("uploads/another", b"")
    refused("file store is not empty", small)
    new.store.delete("uploads/another")

    restore(new, small)
    assert list(Supplier.of(new, "acme").articles()) == ["A", "B"]
    refused("pool is not empty", small)


def test_a_pool_that_nobody_has_used_is_taken_for_a_wrong_home(pool, tmp_path):
    with pytest.raises(PoolError, match="DATAPOOL_HOME"):
        back_up(pool, tmp_path / "backup")
    assert not list(tmp_path.iterdir())


def test_memory_does_not_grow_with_the_size_or_number_of_entries(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "PART_BYTES", 100_000)
    monkeypatch.setattr(archive, "_BLOCK_BYTES", 100_000)
    tracemalloc.start()
    try:
        with archive.writing(tmp_path / "backup") as add:
            add("large", (bytes(50_000) for _ in range(400)))
            for number in range(1500):
                add(f"{number:090}", [])
        with archive.reading(tmp_path / "backup") as entries:
            size = sum(len(chunk) for _, chunks in entries for chunk in chunks)
        assert size == 20_000_000 and tracemalloc.get_traced_memory()[1] < 900_000
    finally:
        tracemalloc.stop()


def test_the_commands_move_a_pool_between_embedded_servers(pool, acme, tmp_path):
    def datapool(*arguments, home=pool.settings.home):
        return run(*arguments, folder=tmp_path, home=home)

    lost = acme.publish(catalogue(article("A")))
    pool.store.delete(upload_key(lost.file_key))
    made = datapool("backup", "backup")
    assert (made.returncode, "lacks 1 of the files" in made.stderr) == (1, True)
    assert "exists already" in datapool("backup", "backup").stderr
    assert [path.name for path in tmp_path.iterdir()] == ["backup"]
    with archive.reading(tmp_path / "backup") as entries:
        names = {name.removeprefix("tables/") for name, _ in entries}
    assert tables_of(pool).keys() - names == {"alembic_version", "schema"}

    assert datapool("restore", "backup", home=tmp_path / "new").stdout.startswith("Restored ")
    assert '"number":"A"' in datapool("export", "--supplier", "acme", home=tmp_path / "new").stdout
    assert datapool("prune").stdout.startswith("Pruned ")
