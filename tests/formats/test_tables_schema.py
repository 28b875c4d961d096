"""Schema changes."""

import pytest

from datapool.formats.tables import found_layout
from datapool.formats.tables.schema import NEW, REMOVED, RETYPED, apply, compare, likely_renames
from tests.sheets import Files, xlsx

SAMPLE = "No,Name,Price,Stock\nA1,Nut,1.50,3\n"


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)


def changes(files, stored, content):
    return compare(stored, found_layout(files.tables(content, stored), stored))


def test_new_removed_and_retyped(files):
    found = changes(files, files.layout(SAMPLE), "no,Price,Stock,Colour\nA1,2,plenty,red\n")
    assert [(one.marker, one.column, one.old_type, one.new_type) for one in found] == [
        (REMOVED, "Name", "text", None),
        (RETYPED, "Stock", "number", "text"),
        (NEW, "Colour", None, "text"),
    ]


@pytest.mark.parametrize(
    "content",
    ["STOCK;price;name;no\n;;Nut;17\n", xlsx([["No", "Name", "Price", "Stock"], ["A", "Nut", 2, 1]])],
    ids=["blank columns and a code of digits", "workbook"],
)
def test_no_change(files, content):
    assert changes(files, files.layout(SAMPLE), content) == []


def test_a_new_sample_compares_as_well(files):
    assert compare(files.layout(SAMPLE), files.layout("NO,Name,Price,Stock\nA1,Nut,,\n")) == []


def test_applied_changes_are_gone_and_skipped_ones_come_back(files):
    stored = files.layout(xlsx({"A": [["No", "Name", "Stock"], ["A", "Nut", 1]], "B": [["x", "y"], [1, 2]]}))
    content = xlsx({"A": [["No", "Size", "Stock"], ["A", 8, "few"]], "C": [["p", "q"], [1, 2]]})
    found = changes(files, stored, content)
    assert len(found) == 5
    assert [one.id for one in changes(files, apply(stored, found[1:]), content)] == [found[0].id]
    assert apply(stored, found + found) == files.layout(content)


def test_an_acknowledged_change_is_known_again_and_comes_last(files):
    stored = files.layout(SAMPLE)
    stored.acknowledged = [changes(files, stored, "Note,No,Name,Price,Stock\nx,A,Nut,1,1\n")[0].id]
    found = changes(files, stored, "No,Name,Price,Stock,NOTE,Size\nA,Nut,1,1,5,8\n")
    assert [(one.column, one.acknowledged) for one in found] == [("Size", False), ("NOTE", True)]


@pytest.mark.parametrize(
    ("content", "renames"),
    [
        ("No,Name,Prijs,Voorraad\nA,Nut,1.5,3\n", {"Price": "Prijs", "Stock": "Voorraad"}),
        ("Price EUR,Colour,No,Name,Stock\n1.5,red,A,Nut,3\n", {"Price": "Price EUR"}),
        ("No,Name,Stock,Colour\nA,Nut,3,red\n", {}),
    ],
)
def test_likely_renames(files, content, renames):
    assert likely_renames(changes(files, files.layout(SAMPLE), content)) == renames
