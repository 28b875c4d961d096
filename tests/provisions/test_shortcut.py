"""Skipping unchanged records must never show in a report or in MASTER."""

from itertools import count
from unittest.mock import patch

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from datapool.provisions.staging import shortcut
from datapool.validators.framework import CHECKS
from tests.catalogues import article, catalogue, group_map, group_tree, gtin
from tests.provisions.histories import WRONG_GTIN, File, files, lines
from tests.support import Supplier, counts

SPELLINGS = [
    lambda xml: xml,
    lambda xml: xml.replace("<T_", "<!-- <PRODUCT><SUPPLIER_PID>A</SUPPLIER_PID></PRODUCT> -->\n\n<T_"),
    lambda xml: xml.replace(">one<", "><![CDATA[</PRODUCT>]]><"),
    lambda xml: xml.replace("<SUPPLIER_PID>", "<SUPPLIER_PID><!-- </PRODUCT> -->"),
    lambda xml: (
        xml.replace("<", "<b:").replace("<b:/", "</b:").replace("<b:?", "<?").replace("xmlns=", "xmlns:b=")
    ),
    lambda xml: xml.replace("UTF-8", "UTF-16").encode("utf-16"),
    lambda xml: xml.replace("EUR", "GBP"),
]


@st.composite
def histories(draw):
    """Mostly resent records, since only those can be skipped."""
    first = draw(st.lists(lines, min_size=3, max_size=4, unique_by=lambda line: line.number))
    spelling = draw(st.sampled_from(SPELLINGS))
    history = [(File("T_NEW_CATALOG", first), spelling, None, "publish")]
    for _ in range(draw(st.integers(3, 6))):
        resent = draw(
            st.permutations(
                [line for line in first if draw(st.integers(0, 5)) < 5] + draw(st.lists(lines, max_size=1))
            )
        )
        file = draw(st.one_of(*[st.just(File("T_NEW_CATALOG", resent or first))] * 3, files))
        history.append(
            (
                file,
                draw(st.sampled_from([spelling] * 20 + SPELLINGS)),
                draw(st.sampled_from([None] * 5 + ["mutation"])),
                draw(st.sampled_from(["publish"] * 3 + ["harmless"] * 2 + ["reject", "restore"])),
            )
        )
    return history


def play(supplier, history):
    seen, skipped = [], 0
    for file, spelling, type, decision in history:
        provision = supplier.submit(spelling(file.xml()), type)
        asked = provision.summary.questions
        if decision == "harmless":
            for code in asked:
                provision = supplier.answer(provision, code, CHECKS[code].harmless)
        provision = supplier.as_delivered(provision)
        skipped += provision.summary.skipped
        findings = sorted(supplier.findings(provision), key=repr)
        summary = replace(provision.summary, skipped=0)
        outcomes = (counts(provision, "product"), counts(provision, "article"))
        fills = [(tally.filled.after, tally.changed_fields) for tally in (summary.products, summary.articles)]
        provision = supplier.reject(provision) if decision == "reject" else supplier.approve(provision)
        if decision == "restore":
            supplier.approve(supplier.restore(provision))
        seen.append(
            (asked, findings, summary.findings, summary.new_findings, outcomes, fills, master_of(supplier))
        )
    return seen, skipped


def master_of(supplier):
    """With each pool id replaced by its rank."""
    records = [*supplier.records(), *supplier.records(clean_set=True)]
    rank = {record_id: place for place, record_id in enumerate(sorted(one["id"] for one in records))}
    return [
        one
        | {
            "id": rank[one["id"]],
            "product_id": rank.get(one.get("product_id")),
            "supplier": None,
            "modified_at": None,
        }
        for one in records
    ]


def assert_short_cut_changes_nothing(pool, configure, strategy):
    codes, skipped = count(), []

    @seed(1)
    @settings(max_examples=25)
    @given(strategy)
    def compare(history):
        configure(skip_unchanged=True)
        # Every other time as for a large file, which asks for all of the channel's mappings.
        with patch.object(shortcut, "FEW_KEYS", len(skipped) % 2 * shortcut.FEW_KEYS):
            with_short_cut, number = play(Supplier(pool, f"s{next(codes)}"), history)
        skipped.append(number)
        configure(skip_unchanged=False)
        assert play(Supplier(pool, f"s{next(codes)}"), history) == (with_short_cut, 0)

    compare()
    assert sum(skipped) > 50


def test_reports_and_master_are_equal_with_the_short_cut_on_and_off(pool, configure):
    assert_short_cut_changes_nothing(pool, configure, histories())


def test_only_changed_records_are_read_and_findings_follow_their_record(acme):
    acme.publish(catalogue(article("A", gtin=WRONG_GTIN), article("B"), article("C")))

    provision = acme.submit(
        catalogue(article("C"), article("B", gtin=gtin(1)), article("A", gtin=WRONG_GTIN))
    )

    assert (provision.summary.skipped, counts(provision, "article")) == (2, {"changed": 1, "unchanged": 2})
    assert [(one.check, one.key, one.line) for one in acme.findings(provision)] == [
        ("gtin-check-digit", "A", 7)
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [("EUR", "GBP"), (">eng<", ">deu<"), ("Pipes", "Tubes"), ("GROUP_ID>1</CATALOG", "GROUP_ID>2</CATALOG")],
)
def test_a_change_outside_the_record_is_not_skipped(acme, old, new):
    content = catalogue(group_tree({"1": "Pipes"}), article("A"), group_map("A", "1"))
    acme.publish(content)

    assert acme.submit(content.replace(old, new)).summary.changes > 0
