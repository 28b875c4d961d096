"""Records that belong together, and lie in different batches."""

import pytest

from datapool.formats import packing
from datapool.formats.delivery import Piece
from datapool.formats.xchange import catalogue as xchange
from datapool.provisions import publishing
from datapool.provisions.staging import batch, namesakes, shortcut
from tests.catalogues import article, catalogue
from tests.support import counts
from tests.xchanges import full, item, product


@pytest.fixture
def tiny_batches(monkeypatch, configure):
    monkeypatch.setattr(batch, "BATCH_BYTES", 1)
    configure(cores=2)


def test_the_first_namesake_counts_also_in_a_crowded_bucket(monkeypatch):
    monkeypatch.setattr(namesakes, "_BUCKETS", 2)
    known, pieces = namesakes.Namesakes(), [Piece(str(n), n, n, 1, None) for n in range(600)]
    for n, piece in enumerate(pieces):
        known.add(f"maker {n % 300}", 2**40 + n, piece)

    assert [known.get(f"maker {n}") for n in range(300)] == [(2**40 + n, pieces[n]) for n in range(300)]
    assert known.get("maker 300") is None


def test_new_articles_share_a_new_product_which_the_first_describes(acme, tiny_batches):
    file = catalogue(article("A", part="P"), article("B"), article("C", part="P"), article("D", part="P"))

    provision = acme.publish(file)

    shared = acme.products()["P"]
    assert [number for number, one in acme.articles().items() if one["product_id"] == shared["id"]] == [
        *"ACD"
    ]
    assert [texts["short"] for texts in shared["texts"].values()] == ["Article A"]
    assert (counts(provision, "product"), provision.summary.findings["shared-product"]) == ({"new": 2}, 2)
    assert not acme.publish(file).summary.changes


def test_items_in_later_batches_than_their_product_are_read_alike(acme, rival, monkeypatch, request):
    def held(supplier):
        numbers = {one["id"]: number for number, one in supplier.products().items()}
        return {
            number: (numbers[one["product_id"]], one["texts"], one["prices"])
            for number, one in supplier.articles().items()
        }

    file = full(*(product(p, *(item(p + n, text=None) for n in "123"), text=f"Product {p}") for p in "XY"))
    rival.publish(file)
    request.getfixturevalue("tiny_batches")
    monkeypatch.setattr(xchange, "_RECENT_BYTES", 0)

    acme.publish(file)

    assert held(acme) == held(rival)
    assert {number: one[0] for number, one in held(acme).items()} == {p + n: p for p in "XY" for n in "123"}


def test_a_very_large_delivery_is_taken_in_parts_with_the_same_result(acme, tiny_batches, monkeypatch):
    for name in ("MANY_PIECES", "_PART_PIECES"):
        monkeypatch.setattr(packing, name, 2)
    monkeypatch.setattr(shortcut, "PART_PIECES", 2)
    for name in ("_ROWS_AT_ONCE", "_ROWS_UNTIL_SORTING"):
        monkeypatch.setattr(publishing, name, 2)
    unchanged = [article("A", part="P"), article("B"), article("B"), article("C"), article("D", part="P")]
    first = acme.publish(catalogue(*unchanged, article("E"), article("F"), article("G")))

    second = acme.publish(catalogue(*unchanged, article("E", text="Brass tap"), article("F")))

    assert counts(first, "article") == {"new": 7}
    assert second.summary.findings == first.summary.findings
    assert second.summary.findings.keys() >= {"duplicate-number", "shared-product"}
    assert second.summary.skipped == 5
    assert counts(second, "article") == {"changed": 1, "unchanged": 5, "removed": 1}
    assert list(acme.articles()) == [*"ABCDEF"]
    assert [one["number"] for one in acme.records(q="article") if one["kind"] == "article"] == [*"ABCDF"]
