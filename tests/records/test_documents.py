from pathlib import Path

import msgspec
import pytest

from datapool.records import documents
from datapool.records.fields import changed_fields
from datapool.records.model import Article, Media, Price, Product, StoredFile
from tests.catalogues import article, catalogue, price
from tests.support import CONSUMER

HERE = Path(__file__).parent


def stored(supplier):
    unsteady = ("id", "product_id", "modified_at")
    records = [
        {name: value for name, value in one.items() if name not in unsteady} for one in supplier.records()
    ]
    return msgspec.json.format(msgspec.json.encode(records)).decode() + "\n"


def test_the_canonical_form_is_the_golden_one(acme):
    """Stored records are compared in this form, so changing it needs a migration."""
    acme.publish((HERE / "untidy.xml").read_bytes())

    assert stored(acme) == (HERE / "canonical.json").read_text(encoding="utf-8")


def test_restricted_values_are_stored_beside_the_public_document(acme):
    prices = price("10") + price("6.66", "net_customer") + price("7.77", "udp_special") + price("8.88", None)
    acme.publish(
        catalogue(article("A", prices=prices, details="<ERP_GROUP_SUPPLIER>secret</ERP_GROUP_SUPPLIER>"))
    )
    record = documents.decode(msgspec.json.encode(acme.articles()["A"]), None)

    public, restricted = documents.encode(record)

    for secret in (b"6.66", b"7.77", b"8.88", b"secret"):
        assert (secret in public, secret in restricted) == (False, True)
    assert documents.decode(public, restricted) == record
    assert changed_fields(documents.decode(public, None), record) == ["restricted_prices", "extra"]


@pytest.mark.parametrize("types", [(), ("nrp",), ("net",), ("gross", "net", "net", "net_list", "udp_a")])
@pytest.mark.parametrize("extra", [{}, {"prices": '}],"extra":{"é'}])
def test_the_quick_way_to_json_gives_the_same_bytes(types, extra):
    prices = [Price(one, str(n), '"}]', "1", "C62", "1", None, None) for n, one in enumerate(types)]
    record = Article("A", None, "126", prices, stock="1", extra=extra)
    public, restricted = documents.encode(record)

    assert documents.whole_json(public.decode(), restricted and restricted.decode()) == documents.to_json(
        record
    )


def test_only_a_stored_file_passes_for_one():
    file = StoredFile("a" * 64, "image/png", 3)
    lookalikes = {"as_value": msgspec.to_builtins(file), "as_text": documents.to_json(file).decode()}
    product = Product("P", None, "126", media=[Media(stored=file)], attributes=lookalikes)

    assert documents.STORED_FILE.findall(documents.to_json(product).decode()) == [(file.sha256, "image/")]


def test_a_consumer_sees_no_sign_of_a_restricted_change(acme):
    acme.publish(catalogue(article("A", prices=price("10") + price("6", "net_customer"))))
    before = acme.records(CONSUMER)

    provision = acme.publish(catalogue(article("A", prices=price("10") + price("7", "net_customer"))))

    assert acme.records(CONSUMER) == before
    assert acme.records(CONSUMER, modified_since=provision.created_at) == []
    assert [one["number"] for one in acme.records(modified_since=provision.created_at)] == ["A"]
