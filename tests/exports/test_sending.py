"""Saved selections, and a consumer that follows only their files."""

import csv
import io
import json
from datetime import timedelta

import pytest

from datapool.accounts.actors import COMMAND_LINE
from datapool.consumers import grants
from datapool.consumers.changes import read_changes
from datapool.errors import PoolError, RemoteError
from datapool.exports import log, saved
from datapool.exports.downloads import Download
from datapool.exports.selections import OwnColumn, Selection
from datapool.outbound import transfers
from datapool.settings import Settings
from tests.catalogues import article, catalogue, delete, element, features, gtin, price, update
from tests.consumers.following import Follower, master, priced
from tests.exports.exporting import export, records
from tests.remotes import run_due


def branded(number, brand, group="G1", **more):
    discount = element("UDX.EDXF.DISCOUNT_GROUP", element("UDX.EDXF.DISCOUNT_GROUP_SUPPLIER", group))
    extensions = element("USER_DEFINED_EXTENSIONS", element("UDX.EDXF.BRAND_NAME", brand) + discount)
    return article(number, extensions, features({}, f"EC00000{len(brand)}"), **more)


def rows_of(file, format):
    if format == "csv":
        return list(csv.DictReader(io.StringIO(file.decode("utf-8-sig"))))
    return [json.loads(line) for line in file.splitlines()]


class FileFollower(Follower):
    def __init__(self, pool, server, changes=True, **selection):
        super().__init__(pool)
        self.server, self.selection = server, Selection(**selection)
        self.id = saved.add_selection(pool, self.actor, "My shop", self.selection).id
        saved.save_schedule(pool, self.actor, self.id, server.form(), changes)

    def follow(self):
        """Has the schedule run, takes the files in, and returns their rows."""
        saved.send_now(self.pool, self.actor, self.id)
        run_due(self.pool)
        rows = []
        for path in sorted(self.server.folder.iterdir()):
            rows += rows_of(path.read_bytes(), self.selection.format)
            path.unlink()
        for row in rows:
            if row.get("change") == "removed":
                self.copy.pop(row["id"], None)
            else:
                self.copy[row["id"]] = {name: row[name] for name in row if name != "change"}
        return rows

    @property
    def outcome(self):
        return saved.get_selection(self.pool, self.actor, self.id).schedule.outcome

    def is_exact(self, supplier):
        self.follow()
        chosen = {name: getattr(self.selection, name) for name in self.selection.__struct_fields__}
        whole = rows_of(export(supplier, actor=self.actor, **chosen).file, self.selection.format)
        return self.copy == {row["id"]: row for row in whole}


@pytest.fixture
def server(start_server):
    return start_server("ftp")


def test_a_follower_of_the_files_ends_with_an_exact_copy_of_master(pool, acme, rival, server):
    shop = FileFollower(pool, server)
    steps = [
        lambda: acme.publish(catalogue(priced("A"), priced("B", gtin=gtin(1)), priced("C"))),
        lambda: rival.publish(catalogue(priced("R"))),
        lambda: acme.publish(update(priced("A", "11"), delete("C"))),
        lambda: shop.granted(acme, prices=True),
        lambda: acme.publish(catalogue(priced("B", gtin=gtin(1), restricted="6"), priced("C"))),
        lambda: acme.approve(
            acme.answer(
                acme.submit(update(priced("B2", gtin=gtin(1), part="P-B"), delete("B"))),
                "renumbering",
                "renumber",
            )
        ),
        lambda: grants.set_visibility(pool, COMMAND_LINE, "rival", named_only=True),
        lambda: shop.granted(rival, extra=True),
        lambda: shop.granted(acme, named=False),
    ]
    for step in steps:
        step()
        shop.follow()
        assert shop.copy == master(pool, shop.actor)
    assert {one["number"] for one in shop.copy.values() if one["kind"] == "article"} == {"B2", "C", "R"}


def test_a_file_has_only_what_changed_for_its_reader(pool, acme, file_server):
    acme.publish(catalogue(priced("A"), priced("B")))
    shop = FileFollower(pool, file_server)
    assert len(shop.follow()) == 4

    acme.publish(update(priced("A", restricted="5")))
    assert (shop.follow(), shop.outcome) == ([], "Nothing has changed, so no file was sent.")
    acme.publish(update(priced("B", "12")))
    assert [row["number"] for row in shop.follow()] == ["B"]

    [last, _] = log.list_exports(pool, shop.actor)
    assert shop.outcome == f"Sent my-shop-{last.id:08}.jsonl."
    assert read_changes(pool, shop.actor, last.cursor).items == []


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_records_enter_and_leave_a_selection(pool, acme, server, format):
    acme.publish(catalogue(branded("A", "In"), branded("B", "Out"), branded("C", "In", "G2")))
    shop = FileFollower(
        pool, server, format=format, brands=["IN"], discount_groups=["G1"], classes=["EC000002"]
    )

    def numbers():
        assert shop.is_exact(acme)
        return {one["number"] for one in shop.copy.values() if one["kind"] == "article"}

    assert numbers() == {"A"}
    acme.publish(update(branded("A", "Out"), branded("B", "In"), branded("C", "In")))
    assert numbers() == {"B", "C"}
    acme.publish(
        records({"kind": "product", "manufacturer": "Maker", "number": "P-B", "customs_number": "1"})
    )
    acme.publish(update(branded("C", "In", "G2")))
    assert numbers() == {"B"}
    shop.selection = Selection(format, classes=["EC000003"])
    saved.change_selection(pool, shop.actor, shop.id, "My shop", shop.selection)
    assert numbers() == {"A"}


def test_a_brand_selects_what_the_catalogue_shows_under_it(acme):
    acme.publish(catalogue(article("A", maker="Ørsted"), article("B")))
    lines = export(acme, "jsonl", brands=["ØRSTED"]).file.splitlines()
    assert sorted(json.loads(line)["number"] for line in lines) == ["A", "P-A"]


def test_a_list_of_losses_does_not_outlast_a_grant(pool, acme):
    acme.publish(catalogue(priced("A")))
    (shop := Follower(pool)).granted(acme, extra=True)
    list(download := Download(pool, shop.actor, Selection("xlsx")))
    assert b"hush" in b"".join(log.read_losses(pool, shop.actor, download.export.id))
    shop.granted(acme, named=False)
    with pytest.raises(PoolError, match="access has changed"):
        log.read_losses(pool, shop.actor, download.export.id)


def test_a_row_is_sent_again_when_its_next_price_starts(pool, acme, server, monkeypatch):
    today = pool.settings.today()
    prices = price("10", end=today) + price("11", start=today + timedelta(1))
    acme.publish(catalogue(article("A", prices=prices), article("B")))
    shop = FileFollower(pool, server, format="csv", columns=[OwnColumn("price")])
    shop.follow()

    monkeypatch.setattr(Settings, "today", lambda _: today + timedelta(2))

    assert [(row["change"], row["price"]) for row in shop.follow()] == [("changed", "11")]


@pytest.mark.parametrize("arrives", [False, True])
def test_after_a_file_that_was_not_confirmed_the_next_makes_the_copy_right(
    pool, acme, server, monkeypatch, arrives
):
    acme.publish(catalogue(article("A"), article("B")))
    shop, put = FileFollower(pool, server), transfers.put
    shop.follow()
    acme.publish(update(delete("A"), article("B", text="Changed"), article("C")))

    def break_off(*given):
        if arrives:
            put(*given)
        raise RemoteError("The line went dead.")

    with monkeypatch.context() as patch:
        patch.setattr(transfers, "put", break_off)
        shop.follow()
    assert (shop.outcome, log.list_exports(pool, shop.actor)[0].state) == ("The line went dead.", "failed")
    acme.publish(update(article("A"), delete("C")))

    assert shop.is_exact(acme)


def test_everything_replaces_the_last_file_and_says_what_it_left_out(pool, acme, server):
    acme.publish(catalogue(article("A")))
    shop = FileFollower(pool, server, changes=False, format="xchange", suppliers=["acme"])
    for _ in range(2):
        saved.send_now(pool, shop.actor, shop.id)
        run_due(pool)

    assert list(server.files()) == ["my-shop.json"]
    assert shop.outcome == "Sent my-shop.json. Records that it had to leave out: 1."
    listed = b"".join(log.read_losses(pool, shop.actor, log.list_exports(pool, shop.actor)[0].id))
    assert (
        rows_of(listed, "csv")[0]["remark"]
        == "is left out: MinimumOrderQuantity is required, and has no value"
    )
    with pytest.raises(PoolError, match="are sent whole"):
        saved.save_schedule(pool, shop.actor, shop.id, server.form(), changes=True)
