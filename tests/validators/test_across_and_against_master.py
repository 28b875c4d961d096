import pytest

from datapool.accounts.actors import COMMAND_LINE
from datapool.errors import PoolError
from datapool.provisions.preferences import set_severity
from datapool.reports.reviews import reviews
from tests.catalogues import article, catalogue, element, gtin, new_prices, price, price_update, update
from tests.support import counts


def refers(number, type="accessories"):
    return element("PRODUCT_REFERENCE", element("PROD_ID_TO", number), type=type)


def found(supplier, provision):
    return sorted((one.check, one.key) for one in supplier.findings(provision))


def test_one_gtin_on_two_articles_is_found_in_the_file_and_against_master(acme):
    both = catalogue(article("A", gtin=gtin(1)), article("B", gtin=gtin(1)), article("C", gtin=gtin(3)))
    for _ in range(2):
        assert found(acme, acme.publish(both)) == [("shared-gtin", "B")]

    assert found(acme, acme.submit(update(article("D", gtin=gtin(3))))) == [("shared-gtin", "D")]


def test_reselling_another_suppliers_gtin_is_no_finding(acme, rival):
    rival.publish(catalogue(article("A", gtin=gtin(1))))
    acme.publish(catalogue(article("Z")))

    assert found(acme, acme.submit(update(article("B", gtin=gtin(1))))) == []


def test_a_relation_is_judged_afresh_even_if_its_record_is_skipped(acme):
    first = article("A", refers("B"), refers("C", "followup"))
    others = [article(number) for number in "XYZ"]
    assert found(acme, acme.publish(catalogue(first, article("B"), article("C"), *others))) == []
    assert found(acme, acme.publish(update(article("D", refers("B"), refers("gone"))))) == [
        ("unknown-relation", "D")
    ]

    provision = acme.submit(catalogue(first, *others, article("D")))

    assert found(acme, provision) == [("unknown-relation", "A"), ("unknown-successor", "A")]
    assert provision.summary.skipped == 4


def test_successor_cycles_are_found_through_master(acme):
    chain = [article("A", refers("B", "followup")), article("B", refers("C", "followup")), article("C")]
    assert found(acme, acme.publish(catalogue(*chain))) == []

    provision = acme.submit(
        update(article("C", refers("A", "followup")), article("S", refers("S", "followup")))
    )

    assert found(acme, provision) == [("relation-to-itself", "S"), ("successor-cycle", "C")]


def test_another_gtin_or_order_unit_is_a_warning(acme):
    acme.publish(catalogue(article("A", gtin=gtin(1)), article("B"), article("C")))

    provision = acme.submit(
        catalogue(article("A", gtin=gtin(2)), article("B", unit="BX"), article("C", gtin=gtin(3)))
    )

    assert found(acme, provision) == [("gtin-changed", "A"), ("order-unit-changed", "B")]


def test_a_fill_rate_that_falls_is_a_warning(acme):
    acme.publish(catalogue(*(article(str(index), gtin=gtin(index)) for index in range(1, 21))))

    provision = acme.submit(update(*(article(str(index)) for index in range(1, 6))))

    assert sorted((one.field, one.value, str(one.message)) for one in acme.findings(provision)) == [
        ("gtin", kind, "Its fill rate falls from 100% to 75%.") for kind in ("article", "product")
    ]


@pytest.mark.parametrize(
    ("code", "record"),
    [
        ("gtin-check-digit", article("B", gtin="123")),
        ("shared-gtin", article("B", gtin=gtin(1))),
        ("order-unit-changed", article("B", unit="BX")),
        ("duplicate-number", article("B", text="New") * 2),
    ],
    ids=lambda value: value[:18],
)
def test_a_check_that_the_operator_raises_refuses_its_records(acme, pool, code, record):
    acme.publish(catalogue(article("A", gtin=gtin(1)), article("B")))
    before = acme.records()
    set_severity(pool, COMMAND_LINE, code, "error")

    provision = acme.publish(catalogue(article("A", gtin=gtin(1)), record))

    assert (provision.summary.severities, counts(provision, "article")) == (
        {code: "error"},
        {"unchanged": 1, "refused": 1},
    )
    assert acme.records() == before


def test_a_changed_severity_reaches_records_that_would_be_skipped(acme, pool):
    delivery = catalogue(article("A", gtin="123"))
    acme.publish(delivery)

    set_severity(pool, COMMAND_LINE, "gtin-check-digit", "action")

    assert acme.submit(delivery).summary.severities == {"gtin-check-digit": "action"}


@pytest.mark.parametrize("code", ["missing-number", "unreadable-file", "price-jump"])
def test_some_severities_are_fixed(pool, code):
    with pytest.raises(PoolError, match="can only be"):
        set_severity(pool, COMMAND_LINE, code, "warning")


def test_new_findings_come_before_known_ones(acme, pool):
    acme.publish(catalogue(article("A", gtin="123"), article("B"), article("C", text=None)))
    acme.publish(price_update(new_prices("A", price("11"))))

    provision = acme.submit(
        catalogue(article("A", gtin="123"), article("B", gtin="123"), article("C", text=None))
    )

    assert [
        (one.check.code, one.new, [finding.key for finding in one.findings])
        for one in reviews(pool, provision)
    ] == [("gtin-check-digit", 1, ["B", "A"]), ("missing-text", 0, ["C"])]
